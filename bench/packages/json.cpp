// json FILE: parses and prints a document, a few times.
#include <fstream>
#include <iostream>

#if __has_include(<json/json.h>)
#include <json/json.h>

int main(int, char **words)
{
    size_t total = 0;
    for (int round = 0; round < 4; round++) {
        Json::Value document;
        std::ifstream(words[1]) >> document;
        total += document.toStyledString().size();
    }
    std::cout << total << '\n';
}
#endif
