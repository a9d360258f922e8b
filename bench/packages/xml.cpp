// xml COUNT: parses and prints a document of COUNT elements, with tinyxml2 or, under -DPUGI, pugixml.
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

#ifdef PUGI
#include <pugixml.hpp>

static size_t reprint(const std::string &text)
{
    pugi::xml_document document;
    std::ostringstream printed;
    document.load_string(text.c_str());
    document.save(printed);
    return printed.str().size() + document.select_nodes("//sale[price > 500]").size();
}
#else
#include <tinyxml2.h>

static size_t reprint(const std::string &text)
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
    for (int done = 0; done < std::atoi(words[1]); done += 2000)
        total += reprint(text);
    std::printf("%zu\n", total);
}
