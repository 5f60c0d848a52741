// The native profile and other timer libraries, taking turns at the same one-shot timers.
#include "../peers/peer.h"
#include "cases.h"

#include <dlfcn.h>

#include <stdexcept>

namespace {

struct Module {
    const char *name;
    const char *needs;
};

// The native profile is first.
constexpr std::array<Module, 4> MODULES = {
    {{"native", "ccsched"},
     {"libuv", "libuv and its headers"},
     {"asio", "the headers of standalone Asio"},
     {"nexus-timer", "that crate from crates.io, and Rust 1.94"}}};

constexpr std::array<const char *, 3> PARTS = {"-schedule", "-cancel", "-fire"};

// The firing timers are all due within this one frame, since libuv and Asio run on real time.
constexpr uint32_t FRAME_MS = 16;

struct Workload {
    Targets targets;
    // Due in 30 to 60 s, and cancelled long before.
    std::vector<PeerTimer> distant;
    std::vector<uint32_t> cancel_order;
    std::vector<PeerTimer> imminent;

    explicit Workload(size_t entries) : targets(entries) {
        Random random;
        for (Target &target : targets) {
            distant.push_back({CALLBACKS[0], &target, 30'000 + random.below(30'000)});
            imminent.push_back({CALLBACKS[0], &target, 1 + random.below(FRAME_MS)});
        }
        cancel_order = random.order(entries);
    }
};

template <class Function> Function *find(void *module, const char *name) {
    void *address = dlsym(module, name);
    if (address == nullptr) {
        throw std::runtime_error(std::string("a peer lacks ") + name);
    }
    return reinterpret_cast<Function *>(address);
}

// Spins, because a processor that has slept is slow for a while.
void wait_ms(uint32_t milliseconds) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    while (std::chrono::steady_clock::now() < end) {
    }
}

class Contender {
public:
    Contender(const char *name, void *module, size_t capacity)
        : name_(name), schedule_(find<decltype(peer_schedule)>(module, "peer_schedule")),
          cancel_(find<decltype(peer_cancel)>(module, "peer_cancel")),
          poll_(find<decltype(peer_poll)>(module, "peer_poll")),
          peer_(find<decltype(peer_create)>(module, "peer_create")(capacity),
                find<decltype(peer_destroy)>(module, "peer_destroy")) {}

    const char *name() const { return name_; }

    // Appends a figure for each of PARTS. Each ends with a poll, which pays for work put off.
    void take_turn(Workload &work, Figures &figures) const {
        Peer *peer = peer_.get();
        const size_t count = work.targets.size();
        const auto schedule = [&] {
            schedule_(peer, work.distant.data(), count, true);
            poll_(peer, 0);
        };
        const auto cancel = [&] {
            cancel_(peer, work.cancel_order.data(), count);
            poll_(peer, 0);
        };
        // Once untimed, to win the caches back from the previous contender.
        schedule();
        cancel();
        figures.push_back(per(time_ns(schedule), count));
        figures.push_back(per(time_ns(cancel), count));

        // Timers that are cancelled just before they are due show that cancelling works.
        schedule_(peer, work.imminent.data(), count, true);
        cancel();
        take_calls(work.targets, 0);
        schedule_(peer, work.imminent.data(), count, false);
        wait_ms(FRAME_MS + 2);
        figures.push_back(per(time_ns([&] { poll_(peer, FRAME_MS + 1); }), count));
        take_calls(work.targets, 1);
    }

private:
    const char *name_;
    decltype(peer_schedule) *schedule_;
    decltype(peer_cancel) *cancel_;
    decltype(peer_poll) *poll_;
    std::unique_ptr<Peer, decltype(peer_destroy) *> peer_;
};

std::vector<Contender> load_contenders(size_t capacity, const Report &report) {
    std::vector<Contender> contenders;
    for (const Module &module : MODULES) {
        const std::string file = std::string("peer-") + module.name + ".so";
        if (void *loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
            contenders.emplace_back(module.name, loaded, capacity);
        } else if (contenders.empty()) {
            throw std::runtime_error("cannot load " + file);
        } else {
            report.note(std::string(module.name) + " is left out: it needs " + module.needs);
        }
    }
    return contenders;
}

} // namespace

void peers(const Cell &cell, Report &report) {
    BareCall bare(cell.entries);
    Workload work(cell.entries);
    const std::vector<Contender> contenders = load_contenders(cell.entries, report);
    // Most of a round is spent waiting for real time to pass.
    const Figures ns = medians(8 * cell.seconds, [&] {
        Figures figures;
        for (const Contender &contender : contenders) {
            contender.take_turn(work, figures);
        }
        figures.push_back(bare.sample());
        return figures;
    });

    for (size_t part = 0; part < PARTS.size(); ++part) {
        std::optional<Baseline> best;
        for (size_t i = 1; i < contenders.size(); ++i) {
            Row row = cell.part(PARTS[part], ns[i * PARTS.size() + part], ns.back());
            row.profile = contenders[i].name();
            row.limit.reset();
            report.add(row);
            if (!best || row.value < best->ns) {
                best = Baseline{"best_peer_ns", contenders[i].name(), row.value};
            }
        }
        Row row = cell.part(PARTS[part], ns[part], ns.back());
        row.baseline = best;
        if (!best) {
            row.limit.reset();
        }
        report.add(row);
    }
}
