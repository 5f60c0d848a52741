// Plays a recording of a game on the engine's scheduler, and says whether it makes the same calls
// and how long it takes. This is ordinary game code for cocos2d-x 2.0.3 to 4.0 and axmol. It needs
// nothing else of ccsched's, so it builds with the stock scheduler as well as the swapped one. Use
// a release build. See ccsched's docs/recording.md (MIT licence).
//
// Add this file to your game, and at the start of AppDelegate::applicationDidFinishLaunching write
//
//     int playSchedulerRecording(const char *path);
//     playSchedulerRecording("ccsched-recording.txt");
//
// It writes its answer to the engine's log. Or define SCHEDULER_PLAYER_MAIN for a program of its
// own, which needs no window:
//
//     SchedulerPlayer ccsched-recording.txt
//
// The result is 0 if all is the same, 1 at a difference, 2 if the file cannot be played, and 3 if
// there are only differences that ccsched makes on purpose.

#include "engine_stage.hpp"
#include "player.hpp"

#include <errno.h>
#include <signal.h>

namespace ccsched_recording {

static const Player *running_player = NULL;

// A path of "-" is the standard input.
inline Report play_file(const char *path) {
    const bool is_input = strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "rb");
    std::string text;
    char block[4096];
    for (size_t size = 0; file && (size = fread(block, 1, sizeof block, file)) != 0;) {
        text.append(block, size);
    }
    const bool failed = !file || ferror(file);
    const int reason = errno;
    if (file && !is_input) fclose(file);
    if (failed) {
        const Report failure = {CannotPlay, "cannot read " + in_quotes(path, 1000) + ": " +
                                                strerror(reason) + '\n'};
        return failure;
    }
    const int most_passes = 5;
    EngineStage stage;
    Player player(text, stage, most_passes);
    running_player = &player;
    Report report = player.play();
    running_player = NULL;
    return report;
}

} // namespace ccsched_recording

int playSchedulerRecording(const char *path) {
    const ccsched_recording::Report report = ccsched_recording::play_file(path);
    for (size_t at = 0, end = 0; (end = report.text.find('\n', at)) != std::string::npos;
         at = end + 1) {
        ccsched_recording::log_line(report.text.substr(at, end - at));
    }
    return report.verdict;
}

#ifdef SCHEDULER_PLAYER_MAIN
// Printing is not safe in a signal handler, but there is nothing left to lose.
// NOLINTBEGIN(bugprone-signal-handler)
static void report_crash(int signal_number) {
    signal(signal_number, SIG_DFL);
    const ccsched_recording::Player *player = ccsched_recording::running_player;
    if (player && player->line() != 0) {
        fprintf(stderr, "the scheduler %s in frame %lu, after an event on line %lu\n",
                signal_number == SIGABRT ? "aborted, as a debug build does at an assertion,"
                                         : "crashed",
                static_cast<unsigned long>(player->frame_number()),
                static_cast<unsigned long>(player->line()));
    }
    raise(signal_number);
}
// NOLINTEND(bugprone-signal-handler)

int main(int argc, char **argv) {
    signal(SIGSEGV, report_crash);
    signal(SIGABRT, report_crash);
    if (argc != 2 || (argv[1][0] == '-' && argv[1][1] != '\0')) {
        fprintf(stderr, "usage: %s RECORDING\n", argv[0]);
        return ccsched_recording::CannotPlay;
    }
    const ccsched_recording::Report report = ccsched_recording::play_file(argv[1]);
    fputs(report.text.c_str(), report.verdict == ccsched_recording::CannotPlay ? stderr : stdout);
    return report.verdict;
}
#endif
