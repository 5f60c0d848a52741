#include "rig.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>

CHECK_MAIN

namespace {

// Relaxed, so that the rig's counters hide no race from ThreadSanitizer.
const std::memory_order relaxed = std::memory_order_relaxed;
// Each block begins with its size.
const size_t prefix = alignof(std::max_align_t) < 16 ? 16 : alignof(std::max_align_t);

Rig &rig_at(void *user) { return *static_cast<Rig *>(user); }
Probe &probe_at(void *context) { return *static_cast<Probe *>(context); }

void *allocate(void *user, size_t size) {
    Heap &heap = rig_at(user).heap;
    run(heap.on_allocate);
    heap.allocations.fetch_add(1, relaxed);
    const long budget = heap.budget.load(relaxed);
    if (budget > 0 || (budget == 0 && heap.recovers)) heap.budget.store(budget - 1, relaxed);
    if (budget == 0 || size > heap.cap - std::min(heap.cap, heap.bytes.load(relaxed))) {
        heap.failures.fetch_add(1, relaxed);
        return nullptr;
    }
    auto *block = static_cast<char *>(malloc(prefix + size));
    CHECK(block);
    memcpy(block, &size, sizeof size);
    heap.bytes.fetch_add(size, relaxed);
    return block + prefix;
}

void deallocate(void *user, void *block, size_t size) {
    char *start = static_cast<char *>(block) - prefix;
    CHECK(memcmp(start, &size, sizeof size) == 0);
    rig_at(user).heap.bytes.fetch_sub(size, relaxed);
    free(start);
}

void retain(void *, void *target) {
    Node &node = *static_cast<Node *>(target);
    ++node.holds;
    run(node.on_retain);
}

void release(void *, void *target) {
    Node &node = *static_cast<Node *>(target);
    CHECK(node.holds > 0);
    if (--node.holds == 0) run(node.on_last_release);
}

void log_line(void *user, uint32_t level, const char *message) {
    CHECK(*message && !strchr(message, '\n'));
    rig_at(user).log.emplace_back(level, message);
    run(rig_at(user).on_log);
}

void end(void *user) {
    CHECK_EQ(++rig_at(user).ends, 1);
    CHECK_EQ(rig_at(user).heap.bytes.load(), 0);
    run(rig_at(user).on_end);
}

void describe(void *rows, const ccsched_entry_info *e) {
    std::ostringstream row;
    row.precision(17);
    row << e->kind << ' ' << e->name << ' ' << e->priority << ' ' << e->interval << ' '
        << e->remaining << ' ' << e->calls_left << ' ' << e->paused << e->target_paused
        << e->clock_paused << '\n';
    static_cast<std::vector<std::string> *>(rows)->push_back(row.str());
}

} // namespace

void in_each_profile(void (*test)(Profile)) {
    for (const Profile profile : {native, cocos2, cocos3}) {
        const Note note(profile == native ? "native" : profile == cocos2 ? "cocos2" : "cocos3");
        test(profile);
    }
}

Note::Note(const std::string &text) : outer_(*check_current_test()), text_(outer_ + (", " + text)) {
    *check_current_test() = text_.c_str();
}

Action once(const Action &action) {
    const auto done = std::make_shared<bool>(false);
    return [=] {
        if (*done) return;
        *done = true;
        action();
    };
}

const char *name_of(Kind kind) {
    const char *const names[] = {"update", "timer", "script", "post"};
    return names[int(kind)];
}

ccsched_selector key(const std::string &text) {
    return {CCSCHED_SELECTOR_KEY, nullptr, text.data(), text.size()};
}

ccsched_options Rig::options() {
    auto options = sized<ccsched_options>();
    options.profile = profile;
    // Long enough for a loaded machine under valgrind.
    options.wait_ms = 120000;
    options.user = this;
    options.destroy = end;
    options.allocate = allocate;
    options.deallocate = deallocate;
    options.retain = profile == cocos3 ? nullptr : retain;
    options.release = profile == cocos3 ? nullptr : release;
    options.log = log_line;
    options.wake = [](void *user) { run(rig_at(user).on_wake); };
    return options;
}

Rig::Rig(Profile rules, const Tweak &tweak) : profile(rules) {
    ccsched_options chosen = options();
    if (tweak) tweak(chosen);
    CHECK_OK(ccsched_create(&chosen, &scheduler_));
}

Rig::~Rig() {
    if (ends == 0) CHECK_OK(ccsched_destroy(scheduler_));
    CHECK_EQ(ends.load(), 1);
    for (const Node &node : nodes_) CHECK_EQ(node.holds, 0);
    for (const Probe &probe : probes) {
        const Note note(probe.name);
        CHECK_EQ(probe.deaths, 1);
    }
}

Node *Rig::node() {
    nodes_.emplace_back();
    return &nodes_.back();
}

Probe &Rig::probe(const std::string &name) {
    probes.emplace_back();
    probes.back().rig = this;
    probes.back().name = name;
    return probes.back();
}

void Rig::call(void *context, float dt) {
    struct Running {
        Probe &probe;
        ~Running() { --probe.running; }
    } running = {probe_at(context)};
    Probe &probe = running.probe;
    CHECK_EQ(probe.deaths, 0);
    ++probe.running;
    ++probe.calls;
    probe.dt = dt;
    probe.rig->calls_ += (probe.rig->calls_.empty() ? "" : " ") + probe.name;
    run(probe.on_call);
}

void Rig::bury(void *context) {
    Probe &probe = probe_at(context);
    CHECK_EQ(probe.running, 0);
    CHECK_EQ(++probe.deaths, 1);
    run(probe.on_death);
}

template <class Desc> Desc Rig::desc_for(Probe &probe) {
    auto desc = sized<Desc>();
    desc.callback = call;
    desc.context = &probe;
    desc.destroy = bury;
    desc.name = probe.name.c_str();
    return desc;
}

ccsched_update_desc Rig::update_desc(void *target, Probe &probe, int32_t priority) {
    auto desc = desc_for<ccsched_update_desc>(probe);
    desc.target = target;
    desc.priority = priority;
    return desc;
}

ccsched_timer_desc Rig::timer_desc(void *target, Probe &probe) {
    auto desc = desc_for<ccsched_timer_desc>(probe);
    desc.target = target;
    if (target) desc.selector = key(probe.name);
    desc.repeat = CCSCHED_FOREVER;
    return desc;
}

ccsched_script_desc Rig::script_desc(Probe &probe) { return desc_for<ccsched_script_desc>(probe); }

ccsched_post_desc Rig::post_desc(Probe &probe) {
    auto desc = sized<ccsched_post_desc>();
    desc.function = [](void *context) { call(context, 0); };
    desc.context = &probe;
    desc.destroy = bury;
    return desc;
}

ccsched_status Rig::submit(ccsched_t *s, const ccsched_update_desc &desc) {
    return ccsched_schedule_update_ex(s, &desc, &probe_at(desc.context).handle);
}

ccsched_status Rig::submit(ccsched_t *s, const ccsched_timer_desc &desc) {
    return ccsched_schedule_timer_ex(s, &desc, &probe_at(desc.context).handle);
}

ccsched_status Rig::submit(ccsched_t *s, const ccsched_script_desc &desc) {
    Probe &probe = probe_at(desc.context);
    return ccsched_schedule_script(s, &desc, &probe.script_id, &probe.handle);
}

ccsched_status Rig::submit(ccsched_t *s, const ccsched_post_desc &desc) {
    return ccsched_post_ex(s, &desc, &probe_at(desc.context).handle);
}

ccsched_status Rig::submit(ccsched_t *s, Kind kind, void *target, Probe &probe) {
    switch (kind) {
    case Kind::Update: return submit(s, update_desc(target, probe));
    case Kind::Timer: return submit(s, timer_desc(target, probe));
    case Kind::Script: return submit(s, script_desc(probe));
    case Kind::Post: break;
    }
    return submit(s, post_desc(probe));
}

Probe &Rig::add(Kind kind, void *target, const std::string &name) {
    Probe &made = probe(name);
    CHECK_OK(submit(scheduler_, kind, target, made));
    return made;
}

Probe &Rig::update(void *target, const std::string &name, int32_t priority) {
    Probe &made = probe(name);
    CHECK_OK(submit(scheduler_, update_desc(target, made, priority)));
    return made;
}

Probe &Rig::timer(void *target, const std::string &name, double interval, uint32_t repeat,
                  double delay) {
    Probe &made = probe(name);
    ccsched_timer_desc desc = timer_desc(target, made);
    desc.interval = interval;
    desc.repeat = repeat;
    desc.delay = delay;
    CHECK_OK(submit(scheduler_, desc));
    return made;
}

std::string Rig::tick(double dt) {
    CHECK_OK(ccsched_tick(scheduler_, dt));
    return take_calls();
}

std::string Rig::take_calls() {
    std::string calls;
    calls.swap(calls_);
    return calls;
}

std::string Rig::state() {
    std::vector<std::string> rows;
    CHECK_OK(ccsched_visit_entries(scheduler_, describe, &rows));
    std::sort(rows.begin(), rows.end());
    auto clock = sized<ccsched_clock_info>();
    CHECK_OK(ccsched_get_clock(scheduler_, CCSCHED_DEFAULT_CLOCK, &clock));
    std::ostringstream text;
    text.precision(17);
    for (const std::string &row : rows) text << row;
    text << "clock " << clock.time << ' ' << clock.time_scale << ' ' << clock.ticks << ' '
         << clock.fixed_step << ' ' << clock.max_fixed_steps << ' ' << clock.paused << "\nholds ";
    for (const Node &node : nodes_) text << node.holds;
    return text.str();
}

void Rig::check_refused(const Probe &probe) {
    const ccsched_handle null = {};
    auto info = sized<ccsched_entry_info>();
    CHECK_EQ(probe.deaths, 1);
    CHECK_EQ(ccsched_get_entry(scheduler_, probe.handle, &info), CCSCHED_NOT_FOUND);
    // As a post's owner, the null handle would mean that the post needs none.
    CHECK(memcmp(&probe.handle, &null, sizeof null) != 0);
}

bool Rig::logged(uint32_t level, const std::string &part) const {
    return std::any_of(log.begin(), log.end(), [&](const std::pair<uint32_t, std::string> &line) {
        return line.first == level && line.second.find(part) != std::string::npos;
    });
}
