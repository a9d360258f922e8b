// xml COUNT: parses and prints COUNT elements, with whichever of the two libraries is at hand.
#include <cstdio>
#include <cstdlib>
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
    return printed.str().size() + document.select_nodes("//sale[price > 500]").size();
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
    std::string text = "<sales>";
    for (int i = 0; i < 2000; i++)
        text += "<sale id=\"" + std::to_string(i) + "\"><item>salt &amp; pepper</item><price>" +
                std::to_string(i * 37 % 1000) + "</price></sale>\n";
    text += "</sales>";
    size_t total = 0;
    for (long done = 0; done < std::strtol(words[1], nullptr, 10); done += 2000)
        total += reprint(text);
    std::printf("%zu\n", total);
}
