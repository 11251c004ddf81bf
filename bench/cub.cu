/* Times CUB on the first CUDA device, and prints lines of JSON as peers.py does.
 *     nvcc -O3 -std=c++17 -arch=native bench/cub.cu -o cub && ./cub 26 sum */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

// The same rule as in cli/bench/timing.c.
constexpr double BATCH_SECONDS = 0.01, ENOUGH_SECONDS = 0.5;
constexpr size_t FEWEST_REPEATS = 3, MOST_REPEATS = 15;
constexpr int SHORT_BITS = 20;

void check(cudaError_t status)
{
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T> struct DeviceArray {
    T *data = nullptr;
    size_t count;

    explicit DeviceArray(size_t count) : count(count)
    {
        check(cudaMalloc(&data, count * sizeof(T)));
    }
    explicit DeviceArray(const std::vector<T> &host) : DeviceArray(host.size())
    {
        check(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        cudaFree(data);
    }
    std::vector<T> download() const
    {
        std::vector<T> host(count);
        check(cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }
};

double now()
{
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
}

template <class Call> double time_batch(Call call, int calls)
{
    double start = now();
    for (int i = 0; i < calls; i++)
        call();
    check(cudaDeviceSynchronize());
    return now() - start;
}

template <class Call> double time_per_call(Call call)
{
    int calls = 1;
    while (time_batch(call, calls) < BATCH_SECONDS)
        calls *= 2;
    std::vector<double> times;
    double end = now() + ENOUGH_SECONDS;
    while (times.size() < FEWEST_REPEATS || (times.size() < MOST_REPEATS && now() < end))
        times.push_back(time_batch(call, calls) / calls);
    std::sort(times.begin(), times.end());
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

// The output and the scratch are allocated outside the timing, which favours CUB.
template <class Algorithm> double time_algorithm(Algorithm algorithm)
{
    size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    DeviceArray<char> scratch(std::max<size_t>(bytes, 1));
    auto call = [&] { check(algorithm(scratch.data, bytes)); };
    time_batch(call, 1); // loads the kernels
    return time_per_call(call);
}

// The inputs are distributed as in cli/bench/data.h.
uint64_t hash(uint64_t number)
{
    uint64_t bits = (number + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 31)) * 0xD6E8FEB86659FD93U;
    return bits ^ (bits >> 32);
}

float sample(uint64_t i)
{
    return static_cast<float>(hash(i) >> 40) * 0x1p-24f;
}
uint32_t key(uint64_t i)
{
    return hash(i) >> 32;
}
uint32_t short_key(uint64_t i)
{
    return hash(i) >> (64 - SHORT_BITS);
}
uint32_t skewed_key(uint64_t i)
{
    uint64_t bits = hash(i) & hash(~i);
    return static_cast<uint32_t>(bits & bits >> 32);
}
uint32_t equal_key(uint64_t)
{
    return 0xABCDE;
}
uint32_t position(uint64_t i)
{
    return static_cast<uint32_t>(i);
}

template <class T> std::vector<T> generate(int count, T (*element)(uint64_t))
{
    std::vector<T> host(count);
    for (int i = 0; i < count; i++)
        host[i] = element(i);
    return host;
}

void expect(bool right, int element)
{
    if (!right) throw std::runtime_error("wrong result at element " + std::to_string(element));
}

bool is_near(float got, double expected)
{
    return std::fabs(got - expected) <= 1e-4 * expected;
}

double time_sum(int count)
{
    DeviceArray<float> input(generate(count, sample)), output(1);
    double seconds = time_algorithm([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input.data, output.data, count);
    });
    double total = 0;
    for (int i = 0; i < count; i++)
        total += sample(i);
    expect(is_near(output.download()[0], total), 0);
    return seconds;
}

double time_cumsum(int count)
{
    DeviceArray<float> input(generate(count, sample)), output(count);
    double seconds = time_algorithm([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, input.data, output.data, count);
    });
    std::vector<float> got = output.download();
    double total = 0;
    for (int i = 0; i < count; i++)
        expect(is_near(got[i], total += sample(i)), i);
    return seconds;
}

template <class T, T (*element)(uint64_t)> double time_sort(int count)
{
    DeviceArray<T> input(generate(count, element)), output(count);
    double seconds = time_algorithm([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, input.data, output.data, count);
    });
    std::vector<T> got = output.download();
    uint64_t difference = 0;
    for (int i = 0; i < count; i++) {
        expect(!i || got[i - 1] <= got[i], i);
        difference += hash(got[i]) - hash(element(i));
    }
    expect(!difference, 0);
    return seconds;
}

double time_pairs(int count)
{
    DeviceArray<uint32_t> keys(generate(count, short_key)), values(generate(count, position));
    DeviceArray<uint32_t> sorted_keys(count), sorted_values(count);
    double seconds = time_algorithm([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data, sorted_keys.data,
                                               values.data, sorted_values.data, count, 0,
                                               SHORT_BITS);
    });
    std::vector<uint32_t> got = sorted_keys.download(), from = sorted_values.download();
    for (int i = 0; i < count; i++) {
        expect(from[i] < static_cast<uint32_t>(count) && got[i] == short_key(from[i]), i);
        expect(!i || std::pair(got[i - 1], from[i - 1]) < std::pair(got[i], from[i]), i);
    }
    return seconds;
}

const std::map<std::string, double (*)(int)> ROWS = {
    {"sum", time_sum},
    {"cumsum", time_cumsum},
    {"sort", time_sort<uint32_t, key>},
    {"pairs", time_pairs},
    {"sort64", time_sort<uint64_t, hash>},
    {"sort-skew", time_sort<uint32_t, skewed_key>},
    {"sort-equal", time_sort<uint32_t, equal_key>},
};

void run_row(const char *name, double (*time_row)(int), int count)
{
    try {
        std::printf("{\"row\": \"%s\", \"seconds\": %.6e}\n", name, time_row(count));
    } catch (const std::exception &error) {
        std::printf("{\"row\": \"%s\", \"error\": \"%s\"}\n", name, error.what());
    }
    std::fflush(stdout);
}

} // namespace

int main(int argc, char **argv)
{
    long size = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
    if (size < 1 || size > 30) {
        std::fprintf(stderr, "usage: %s LOG2 ROW...   (LOG2 up to 30)\n", argv[0]);
        return 2;
    }
    try {
        cudaDeviceProp device;
        check(cudaGetDeviceProperties(&device, 0));
        std::printf("{\"about\": \"%d.%d.%d on %s\"}\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
                    CUB_SUBMINOR_VERSION, device.name);
        for (int i = 2; i < argc; i++) {
            auto row = ROWS.find(argv[i]);
            if (row != ROWS.end()) run_row(argv[i], row->second, 1 << size);
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
