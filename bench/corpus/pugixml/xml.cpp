// xml FILE: parses and prints a document many times, with whichever of two libraries is at hand.
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

size_t reprint(const std::string &text);

#if __has_include("src/pugixml.hpp")
#include "src/pugixml.hpp"

size_t reprint(const std::string &text)
{
    pugi::xml_document document;
    std::ostringstream printed;
    document.load_string(text.c_str());
    document.save(printed);
    return printed.str().size() + document.select_nodes("//*[price > 500]").size();
}
#elif __has_include(<tinyxml2.h>)
#include <tinyxml2.h>

size_t reprint(const std::string &text)
{
    tinyxml2::XMLDocument document;
    tinyxml2::XMLPrinter printer;
    document.Parse(text.c_str());
    document.Print(&printer);
    return printer.CStrSize();
}
#endif

int main(int, char **words)
{
    std::ostringstream text;
    text << std::ifstream(words[1]).rdbuf();
    size_t total = 0;
    for (int round = 0; round < 200; round++)
        total += reprint(text.str());
    std::printf("%zu\n", total);
}
