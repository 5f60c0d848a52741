#include "rig.hpp"

#include <algorithm>
#include <cstddef>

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

void collect_line(void *all, const char *line) {
    static_cast<std::vector<std::string> *>(all)->emplace_back(line);
}

template <class Info> void collect_struct(void *all, const Info *info) {
    static_cast<std::vector<Info> *>(all)->push_back(*info);
}

// Runs a probe's action, and writes the call down as `text`.
void enter(Probe &probe, const std::string &text) {
    struct Running {
        Probe &probe;
        ~Running() { --probe.running; }
    } running = {probe};
    CHECK_EQ(probe.deaths, 0);
    ++probe.running;
    ++probe.calls;
    probe.rig->note(text);
    run(probe.on_call);
}

} // namespace

void in_each_profile(void (*test)(Profile)) {
    for (const Profile profile : all_profiles) {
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
    options.wake = [](void *user) {
        rig_at(user).wakes.fetch_add(1, relaxed);
        run(rig_at(user).on_wake);
    };
    return options;
}

Rig::Rig(uint32_t rules, const Tweak &tweak) : profile(Profile(rules)) {
    ccsched_options chosen = options();
    if (tweak) tweak(chosen);
    CHECK_OK(ccsched_create(&chosen, &s));
}

void Rig::destroy() {
    if (ends == 0) CHECK_OK(ccsched_destroy(s));
}

Rig::~Rig() {
    destroy();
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
    Probe &probe = probe_at(context);
    probe.dt = dt;
    char time[32] = "";
    if (probe.rig->notes_dt) snprintf(time, sizeof time, "(%.9g)", static_cast<double>(dt));
    enter(probe, probe.name + time);
}

void Rig::call_post(void *context) { enter(probe_at(context), probe_at(context).name); }

void Rig::bury(void *context) {
    Probe &probe = probe_at(context);
    CHECK_EQ(probe.running, 0);
    CHECK_EQ(++probe.deaths, 1);
    run(probe.on_death);
}

void Rig::attach(ccsched_post_desc &desc, Probe &probe) {
    desc.function = call_post;
    desc.context = &probe;
    desc.destroy = bury;
}

template <class Desc> Desc Rig::desc_for(Probe &probe) {
    auto desc = sized<Desc>();
    attach(desc, probe);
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
    attach(desc, probe);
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
    CHECK_OK(submit(s, kind, target, made));
    return made;
}

Probe &Rig::update(void *target, const std::string &name, int32_t priority) {
    Probe &made = probe(name);
    CHECK_OK(submit(s, update_desc(target, made, priority)));
    return made;
}

Probe &Rig::timer(void *target, const std::string &name, double interval, uint32_t repeat,
                  double delay) {
    Probe &made = probe(name);
    ccsched_timer_desc desc = timer_desc(target, made);
    desc.interval = interval;
    desc.repeat = repeat;
    desc.delay = delay;
    CHECK_OK(submit(s, desc));
    return made;
}

Probe &Rig::post(const std::string &name, ccsched_handle owner, const Action &action) {
    Probe &made = probe(name);
    made.on_call = action;
    ccsched_post_desc desc = post_desc(made);
    desc.owner = owner;
    CHECK_OK(submit(s, desc));
    return made;
}

std::string Rig::tick(double dt) {
    CHECK_OK(ccsched_tick(s, dt));
    return take_calls();
}

std::string Rig::ticks(int count, double dt) {
    std::string all;
    for (int i = 0; i < count; ++i) all += tick(dt) + "|";
    return all;
}

void Rig::note(const std::string &text) { calls_ += calls_.empty() ? text : " " + text; }

std::string Rig::take_calls() {
    std::string calls;
    calls.swap(calls_);
    return calls;
}

ccsched_entry_info Rig::entry(ccsched_handle handle) const {
    auto info = sized<ccsched_entry_info>();
    CHECK_OK(ccsched_get_entry(s, handle, &info));
    return info;
}

bool Rig::lives(ccsched_handle handle) const {
    auto info = sized<ccsched_entry_info>();
    const ccsched_status status = ccsched_get_entry(s, handle, &info);
    CHECK(status == CCSCHED_OK || status == CCSCHED_NOT_FOUND);
    return status == CCSCHED_OK;
}

ccsched_clock Rig::new_clock() const {
    ccsched_clock clock = 0;
    CHECK_OK(ccsched_create_clock(s, &clock));
    return clock;
}

ccsched_clock Rig::new_child(ccsched_clock parent) const {
    ccsched_clock made = 0;
    CHECK_OK(ccsched_create_child_clock(s, parent, &made));
    return made;
}

ccsched_clock_info Rig::clock(ccsched_clock id) const {
    auto info = sized<ccsched_clock_info>();
    CHECK_OK(ccsched_get_clock(s, id, &info));
    return info;
}

ccsched_call_info Rig::current_call() const {
    auto info = sized<ccsched_call_info>();
    CHECK_OK(ccsched_get_current_call(s, &info));
    return info;
}

double Rig::deadline() const {
    double seconds = -1;
    CHECK_OK(ccsched_next_deadline(s, &seconds));
    return seconds;
}

std::vector<std::string> Rig::printed(decltype(ccsched_print_entries) *table) const {
    std::vector<std::string> lines;
    CHECK_OK(table(s, collect_line, &lines));
    return lines;
}

std::vector<ccsched_entry_info> Rig::entries() const {
    std::vector<ccsched_entry_info> all;
    CHECK_OK(ccsched_visit_entries(s, collect_struct<ccsched_entry_info>, &all));
    return all;
}

std::vector<ccsched_timing_info> Rig::timings() const {
    std::vector<ccsched_timing_info> all;
    CHECK_OK(ccsched_visit_timings(s, collect_struct<ccsched_timing_info>, &all));
    return all;
}

std::string Rig::state() {
    std::vector<std::string> rows;
    CHECK_OK(ccsched_visit_entries(s, describe, &rows));
    std::sort(rows.begin(), rows.end());
    const ccsched_clock_info clock = this->clock();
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
    CHECK_EQ(ccsched_get_entry(s, probe.handle, &info), CCSCHED_NOT_FOUND);
    // As a post's owner, the null handle would mean that the post needs none.
    CHECK(memcmp(&probe.handle, &null, sizeof null) != 0);
}

std::vector<std::string> Rig::log_lines(uint32_t level) const {
    std::vector<std::string> lines;
    for (const auto &line : log) {
        if (line.first == level) lines.push_back(line.second);
    }
    return lines;
}

bool Rig::logged(uint32_t level, const std::string &part) const {
    const std::vector<std::string> lines = log_lines(level);
    return std::any_of(lines.begin(), lines.end(),
                       [&](const std::string &line) { return contains(line, part); });
}

int Rig::contexts_destroyed() const {
    int deaths = 0;
    for (const Probe &probe : probes) deaths += probe.deaths;
    return deaths;
}
