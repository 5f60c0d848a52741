#include "army.hpp"

#include <algorithm>

namespace {

// The context of some entries, which the library owns.
struct Order {
    Army *army;
    uint64_t number;
};

void *new_order(Army *army, uint64_t number) {
    ++army->orders;
    return new Order{army, number};
}

void delete_order(void *context) {
    const std::unique_ptr<Order> order(static_cast<Order *>(context));
    --order->army->orders;
}

void report(Army &army, const char *what, uint64_t who, float dt) {
    const ccsched_call_info call = army.current_call();
    char text[100];
    snprintf(text, sizeof text, "%s%d(%a %a %d)", what, int(who), double(dt), call.late,
             int(call.missed));
    army.note(text);
}

Army &report_unit(void *target, const char *what, float dt) {
    const auto *unit = static_cast<Army::Unit *>(target);
    report(*unit->army, what, uint64_t(unit - unit->army->units), dt);
    return *unit->army;
}

void march(void *unit, float dt) { report_unit(unit, "march", dt); }

// A one-shot that arms itself again, so that entries come and go.
void reload(void *unit, float dt) {
    CHECK_OK(ccsched_schedule_timer(report_unit(unit, "reload", dt), unit, reload, 0.11, 0, 0));
}

void obey(void *context, float dt) {
    const auto *order = static_cast<Order *>(context);
    report(*order->army, "obey", order->number, dt);
}

// An owner has no callback.
const ccsched_callback callbacks[] = {nullptr, march, reload, obey};
const char member_bytes[] = "member pointer";

template <class Desc> Desc with_order(Army *army, uint64_t number, Desc desc) {
    desc.callback = obey;
    desc.context = new_order(army, number);
    desc.destroy = delete_order;
    return desc;
}

} // namespace

Army::Army(const Tweak &tweak) : Rig(native, tweak) {
    for (Unit &unit : units) unit.army = this;
}

void Army::deploy() {
    ccsched_clock clocks[4] = {CCSCHED_DEFAULT_CLOCK, new_clock()};
    CHECK_OK(ccsched_create_child_clock(s, clocks[1], &clocks[2]));
    CHECK_OK(ccsched_create_child_clock(s, clocks[2], &clocks[3]));
    CHECK_OK(ccsched_set_max_dt(s, 0.25));
    CHECK_OK(ccsched_set_time_scale(s, clocks[1], 0.7));
    CHECK_OK(ccsched_set_time_scale(s, clocks[2], 1.2345));
    CHECK_OK(ccsched_set_fixed_step(s, clocks[2], 0.02, 3));
    CHECK_OK(ccsched_set_step_tolerance(s, clocks[0], 0.002));
    const uint32_t flags[] = {0, CCSCHED_FLAG_FIXED_STEP, CCSCHED_FLAG_COUNT_TICKS};
    ccsched_handle handle = {};
    for (uint32_t i = 0; i < unit_count; ++i) {
        auto update = on_clock(clocks[i % 4],
                               on_target(&units[i], at_priority(int32_t(i % 5) - 2, flags[i / 6])));
        update.callback = march;
        if (i % 2) update = named("march", i % 3 ? "Knight" : nullptr, update);
        CHECK_OK(ccsched_schedule_update_ex(s, &update, nullptr));
        CHECK_OK(ccsched_schedule_timer(s, &units[i], reload, 0.01 * i, 0, 0));

        auto timer = with_order(
            this, i + 1,
            on_clock(clocks[i % 4], every(i % 3 == 2 ? i : 0.03 * i, 40, 0, flags[i % 3])));
        if (i % 3 == 0) timer.missed = i / 3 % 3;
        if (i < 8)
            timer = keyed(&units[i],
                          i % 2 ? "key" : "a key that is too long to be kept in the entry", timer);
        if (i < 2)
            timer.selector = {CCSCHED_SELECTOR_MEMBER, nullptr, member_bytes, sizeof member_bytes};
        if (i % 3 == 1) timer = named("order", "Archer of the guard", timer);
        CHECK_OK(ccsched_schedule_timer_ex(s, &timer, &handle));
    }
    CHECK_OK(ccsched_pause_entry(s, handle));
    CHECK_OK(ccsched_pause_target(s, &units[5]));
    CHECK_OK(ccsched_pause_clock(s, clocks[3]));
    CHECK_OK(ccsched_create_owner(s, &units[0], &handle));
    const auto script = with_order(this, 99, sized<ccsched_script_desc>());
    CHECK_OK(ccsched_schedule_script(s, &script, nullptr, nullptr));
}

std::string Army::play(int first_frame, int frames) {
    std::string calls;
    for (int frame = first_frame; frame < first_frame + frames; ++frame) {
        calls += tick(frame % 17 == 0 ? 0.4 : 0.016 + frame % 7 * 0.0003) + "\n";
    }
    return calls;
}

std::string Army::roster() {
    std::vector<std::string> rows;
    for (const ccsched_entry_info &info : entries()) {
        const ccsched_clock_info its = clock(info.clock);
        std::ostringstream row;
        row << std::hexfloat << info.handle.generation << ' ' << info.handle.index << ' '
            << info.script_id << ' ' << info.clock << ' ' << its.time << ' ' << its.ticks << ' '
            << its.fixed_fraction << '\n';
        rows.push_back(row.str());
    }
    std::sort(rows.begin(), rows.end());
    std::string text = state();
    for (const std::string &row : rows) text += row;
    for (const Unit &unit : units) text += std::to_string(unit.holds);
    return text + " orders " + std::to_string(orders);
}

Bytes Army::save() {
    size_t length = 0;
    CHECK_EQ(ccsched_save(s, to_ids, this, nullptr, 0, &length), CCSCHED_BUFFER_TOO_SMALL);
    Bytes bytes(length);
    CHECK_OK(ccsched_save(s, to_ids, this, bytes.data(), bytes.size(), &length));
    CHECK(length == bytes.size() || tamper);
    bytes.resize(length);
    return bytes;
}

ccsched_status Army::restore(const Bytes &bytes) {
    return ccsched_restore(s, from_ids, this, bytes.data(), bytes.size());
}

bool Army::to_ids(void *user, ccsched_binding *entry) {
    Army &army = *static_cast<Army *>(user);
    if (entry->target)
        entry->target_id =
            uint64_t(static_cast<Unit *>(static_cast<Node *>(entry->target)) - army.units) + 1;
    entry->callback_id = uint64_t(
        std::find(std::begin(callbacks), std::end(callbacks), entry->callback) - callbacks);
    if (entry->callback == obey) entry->context_id = static_cast<Order *>(entry->context)->number;
    return !army.tamper || army.tamper(*entry);
}

bool Army::from_ids(void *user, ccsched_binding *entry) {
    Army &army = *static_cast<Army *>(user);
    if (entry->target_id) entry->target = &army.units[entry->target_id - 1];
    entry->callback = callbacks[entry->callback_id];
    if (entry->context_id) *entry = with_order(&army, entry->context_id, *entry);
    if (entry->selector.kind == CCSCHED_SELECTOR_MEMBER) {
        entry->selector = {CCSCHED_SELECTOR_MEMBER, nullptr, member_bytes, sizeof member_bytes};
    }
    return !army.tamper || army.tamper(*entry);
}
