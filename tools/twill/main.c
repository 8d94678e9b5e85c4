// The `twill` command: finds the subcommand, and turns its failure into a message and an exit status.
#include "command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const tw_command *const commands[] = {&tw_devices_command, &tw_run_command, &tw_conform_command,
                                             &tw_compile_command, &tw_explain_command};

static void describe_commands(FILE *file)
{
    fputs("Usage: twill COMMAND [ARGUMENT...]\n\n"
          "Runs, checks and shows kernels written in plain C, on CUDA, OpenCL and the CPU.\n\nCommands:\n",
          file);
    for (size_t i = 0; i < TW_COUNT(commands); i++)
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'twill COMMAND --help' says more, and 'twill --version' gives the version.\n\n"
          "Exit status: 0 fine; 1 a fault, disagreement or finding; 2 wrong usage, a refused argument or a\n"
          "compile error; 3 no such device.\n",
          file);
}

static tw_exit run_command(tw_scope *scope, const tw_command *command, int count, char **words)
{
    uint64_t takes = command->takes | TW_TAKES(HELP);
    tw_request request = tw_request_parse(scope->arena, takes, count, words);
    if (tw_request_option(&request, TW_OPTION_HELP)) {
        printf("%s\nOptions:\n", command->usage);
        tw_options_describe(stdout, takes);
        return TW_EXIT_FINE;
    }
    if (command->needs_file && !request.file)
        TW_REFUSE(scope->arena, "'twill %s' needs a kernel file; see 'twill %s --help'", words[0], words[0]);
    return command->run(scope, &request);
}

typedef struct {
    int count;
    char **words; // from the subcommand on
    tw_exit status;
} invocation;

static void dispatch(tw_scope *scope, void *data)
{
    invocation *call = data;
    const char *name = call->words[0];
    for (size_t i = 0; i < TW_COUNT(commands); i++)
        if (strcmp(name, commands[i]->name) == 0) {
            call->status = run_command(scope, commands[i], call->count, call->words);
            return;
        }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        describe_commands(stdout);
    else if (strcmp(name, "--version") == 0)
        printf("twill %s\n", tw_version());
    else
        TW_REFUSE(scope->arena, "'%.60s' is not a command; see 'twill --help'", name);
}

static tw_exit report(tw_status status, const char *message)
{
    // These two begin with a place in the user's file, where editors expect to find it.
    bool located = status == TW_ERR_FAULT || status == TW_ERR_COMPILE;
    fflush(stdout);
    fprintf(stderr, "%s%s\n", located ? "" : "twill: ", message);
    if (status == TW_ERR_FAULT)
        return TW_EXIT_FINDING;
    return status == TW_ERR_UNAVAILABLE || status == TW_ERR_DRIVER ? TW_EXIT_NO_DEVICE : TW_EXIT_REFUSED;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        describe_commands(stderr);
        return TW_EXIT_REFUSED;
    }
    signal(SIGXFSZ, SIG_IGN); // a write past the size limit then fails like any other
    tw_problem problem;
    tw_context *context = tw_context_new(&problem);
    if (!context)
        return (int)report(TW_ERR_MEMORY, problem.message);
    invocation call = {argc - 1, argv + 1, TW_EXIT_FINE};
    tw_status status = tw_scope_run(context->arena, dispatch, &call);
    tw_context_free(context);
    if (status)
        return (int)report(status, tw_last_error()->message);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "twill: cannot write to standard output: %s\n", strerror(errno));
        return TW_EXIT_REFUSED;
    }
    return (int)call.status;
}
