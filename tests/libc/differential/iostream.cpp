/* C++'s streams. Two get the same calls, one as a program makes them and one in the library. */
extern "C" {
#include "check.h"
}

#include <ext/stdio_sync_filebuf.h>
#include <fstream>
#include <memory>
#include <sstream>
#include <sys/stat.h>

namespace
{
/* It has a buffer, but must see each text and each flush. */
struct watchful : std::stringbuf {
    std::streamsize xsputn(const char *text, std::streamsize size) override
    {
        sputc('<');
        return std::stringbuf::xsputn(text, size);
    }
    int sync() override
    {
        return sputc('!') == EOF ? -1 : 0;
    }
};

struct side {
    std::unique_ptr<std::streambuf> buffer;
    watchful flushes;
    std::ostream tied{&flushes};
    std::iostream stream{nullptr};
    FILE *file = nullptr;

    explicit side(unsigned kind)
    {
        if (kind == 0) {
            file = tmpfile();
            auto opened = new std::filebuf;
            opened->open("/proc/self/fd/" + std::to_string(fileno(file)),
                         std::ios::in | std::ios::out);
            buffer.reset(opened);
        } else if (kind > 3) { /* as cout's, with each way of buffering */
            static const int modes[] = {_IOFBF, _IOLBF, _IONBF};
            file = tmpfile();
            setvbuf(file, nullptr, modes[kind - 4], 0);
            buffer.reset(new __gnu_cxx::stdio_sync_filebuf<char>(file));
        } else {
            buffer.reset(kind == 1 ? new watchful : new std::stringbuf);
        }
        stream.rdbuf(buffer.get());
    }
    ~side()
    {
        if (file)
            fclose(file);
    }

    std::string state()
    {
        struct stat written = {};
        if (file)
            fstat(fileno(file), &written);
        return std::to_string(written.st_size) + ' ' + std::to_string(stream.rdstate()) + ' ' +
               std::to_string(stream.width()) + ' ' + std::to_string(stream.gcount()) +
               flushes.str();
    }
};

void set_up(side &one, unsigned choice)
{
    one.stream.width(choice == 0 ? 5 : 0);
    one.stream.tie(choice == 1 ? &one.tied : nullptr);
    one.stream.flags(choice == 2 ? std::ios::unitbuf : std::ios::skipws);
    one.stream.clear(choice == 3 ? std::ios::failbit : std::ios::goodbit);
}

void write_both(std::ostream &ours, std::ostream &theirs)
{
    static auto insert =
        MEMBER("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
               void (*)(std::ostream &, const char *, long));
    static auto put = MEMBER("_ZNSo3putEc", void (*)(std::ostream &, char));
    std::string text(below(20) ? below(40) : 1000 + below(50), (char)(1 + below(255)));
    if (text.size() % 2) {
        ours.put(text[0]);
        put(theirs, text[0]);
    } else {
        ours << at_page_end(0, text.c_str(), text.size() + 1);
        insert(theirs, text.c_str(), (long)text.size());
    }
}

void read_both(std::istream &ours, std::istream &theirs)
{
    static auto peek = MEMBER("_ZNSi4peekEv", int (*)(std::istream &));
    static auto get = MEMBER("_ZNSi3getEv", int (*)(std::istream &));
    static auto get_into = MEMBER("_ZNSi3getERc", void (*)(std::istream &, char &));
    static int (std::istream::*volatile by_address)() = &std::istream::get;
    char read[2] = {};
    switch (below(4)) {
    case 0:
        expect(ours.peek() == peek(theirs), "istream::peek", "what was written");
        break;
    case 1:
        expect(ours.get() == get(theirs), "istream::get", "what was written");
        break;
    case 2:
        expect((ours.*by_address)() == get(theirs), "istream::get", "a call by address");
        break;
    default:
        ours.get(read[0]);
        get_into(theirs, read[1]);
        expect(read[0] == read[1], "istream::get", "what was written");
    }
}
} // namespace

void test_iostreams(void)
{
    if (below(200))
        return;
    unsigned kind = below(7), writes = below(60);
    side ours(kind), theirs(kind);
    for (unsigned step = 0; step < writes + 100; step++) {
        unsigned choice = step == writes ? 4 : below(30);
        for (side *each : {&ours, &theirs}) {
            set_up(*each, choice);
            if (step == writes)
                each->stream.seekg(0);
        }
        if (step < writes)
            write_both(ours.stream, theirs.stream);
        else
            read_both(ours.stream, theirs.stream);
        expect(ours.state() == theirs.state(), "a C++ stream's state", ours.state().c_str());
    }
    std::istreambuf_iterator<char> end;
    expect(std::string({ours.buffer.get()}, end) == std::string({theirs.buffer.get()}, end),
           "a C++ stream's contents", "what was written");
}
