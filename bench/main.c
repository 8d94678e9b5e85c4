// The benchmark's command line.
#include "bench.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bench_options bench_settings;

static const char usage[] =
    "usage: bench/run [OPTION]...\n"
    "Times Twill beside its peers, and compares their results. A LIST has commas between its names.\n"
    "  --table LIST      cpu, cuda, opencl (on a GPU), cpu-overheads, cuda-overheads\n"
    "  --kernel LIST     names of files in bench/kernels\n"
    "  --size LIST       small, large, odd\n"
    "  --with LIST       the contestants beside twill: unchecked, openmp, opencl, nvcc, a runtime's folder; or none\n"
    "  --runtime PREFIX  an OpenCL runtime for the CPU, with PREFIX/etc/OpenCL/vendors; may repeat\n"
    "  --quick           one short round, and only the small size unless --size is given\n"
    "  --cpu-time        on the CPU, one thread and its CPU time: steadier on a busy machine\n"
    "  --csv FILE        writes every figure there too\n"
    "Exit status: 0 fine; 1 Twill failed or a result differed; 2 wrong usage.\n";

bool bench_listed(const char *list, const char *name)
{
    if (!list)
        return true;
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

void bench_record(const char *table, const char *row, const char *size, const char *contestant, double value,
                  const char *unit)
{
    if (bench_settings.csv && !isnan(value))
        fprintf(bench_settings.csv, "%s,\"%s\",%s,%s,%.6g,%s\n", table, row, size, contestant, value, unit);
}

// `known` lists the names that the option takes; NULL stands for the kernels.
static const char *checked(const char *option, const char *list, const char *known)
{
    for (const char *rest = list; *rest; rest += *rest == ',') {
        char name[64];
        size_t length = strcspn(rest, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, rest);
        if (known ? !bench_listed(known, name) : bench_kernel_named(name) < 0)
            bench_fail("--%s takes no '%s'; see --help", option, name);
        rest += length;
    }
    return list;
}

static void open_csv(const char *path)
{
    bench_settings.csv = fopen(path, "w");
    if (!bench_settings.csv)
        bench_fail("cannot write %s", path);
    fputs("table,row,size,contestant,value,unit\n", bench_settings.csv);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"table", required_argument, NULL, 't'},
        {"kernel", required_argument, NULL, 'k'},
        {"size", required_argument, NULL, 's'},
        {"with", required_argument, NULL, 'w'},
        {"runtime", required_argument, NULL, 'r'},
        {"quick", no_argument, NULL, 'q'},
        {"cpu-time", no_argument, NULL, 'c'},
        {"csv", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {"first-result", required_argument, NULL, 'f'},
        {NULL, 0, NULL, 0},
    };
    bench_options *settings = &bench_settings;
    const char *first_result = NULL;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 't': settings->tables = checked("table", optarg, "cpu,cuda,opencl,cpu-overheads,cuda-overheads"); break;
        case 'k': settings->kernels = checked("kernel", optarg, NULL); break;
        case 's': settings->sizes = checked("size", optarg, "small,large,odd"); break;
        case 'w': settings->with = optarg; break;
        case 'r':
            if (settings->prefix_count == BENCH_MAX_PREFIXES)
                bench_fail("--runtime may be given %d times at most", BENCH_MAX_PREFIXES);
            settings->prefixes[settings->prefix_count++] = optarg;
            break;
        case 'q': settings->quick = true; break;
        case 'c': settings->cpu_time = true; break;
        case 'o': open_csv(optarg); break;
        case 'f': first_result = optarg; break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (optind < argc)
        bench_fail("'%s' is no option; see --help", argv[optind]);
    if (settings->quick && !settings->sizes)
        settings->sizes = "small";
    if (settings->kernels && !settings->tables)
        settings->tables = "cpu,cuda,opencl";

    setvbuf(stdout, NULL, _IOLBF, 0);
    bench_map_areas();
    if (first_result)
        bench_first_result(first_result);
    bool sound = bench_cpu_table();
    sound &= bench_gpu_tables();
    sound &= bench_overheads();
    if (settings->csv && fclose(settings->csv) != 0)
        bench_fail("cannot finish the CSV file");
    return sound ? 0 : 1;
}
