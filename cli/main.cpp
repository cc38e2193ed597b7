#include <string>
#include <vector>

#include "commands.hpp"

int main(int count, char** words) {
  return qlearn::cli::run(std::vector<std::string>(words + 1, words + count),
                          qlearn::cli::Console::standard());
}
