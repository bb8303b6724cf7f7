// Answers "reserve COUNT" and "release COUNT", one request a line.
#include <iostream>
#include <string>

#include "stock.h"

int main() {
  Stock stock(100);
  std::string verb;
  for (int count = 0; std::cin >> verb >> count;) {
    if (verb == "reserve") {
      std::cout << (stock.reserve(count) ? "reserved" : "sold-out") << std::endl;
    } else {
      stock.release(count);
      std::cout << "released" << std::endl;
    }
  }
}
