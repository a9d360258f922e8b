// A small suite for Google Benchmark, whose cases run for a fixed time however fast they are.
#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

static void BM_CountWords(benchmark::State &state)
{
    while (state.KeepRunning()) {
        std::map<std::string, int> counts;
        for (unsigned i = 0; i < 500; i++)
            counts["a word that is long enough " + std::to_string(i * i % 211)]++;
        benchmark::DoNotOptimize(counts.size());
    }
}
BENCHMARK(BM_CountWords);

static void BM_Rows(benchmark::State &state)
{
    while (state.KeepRunning()) {
        std::vector<std::vector<unsigned>> rows(100);
        for (unsigned i = 0; i < 2000; i++)
            rows[i * 7 % 100].push_back(i);
        benchmark::DoNotOptimize(rows.data());
    }
}
BENCHMARK(BM_Rows);

BENCHMARK_MAIN();
