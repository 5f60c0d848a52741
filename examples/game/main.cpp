// A small shooter with slow motion. It needs SDL 2.0.18 or later.
//
//     game                       play
//     game --screenshot FILE     let it play itself without a window, and save a frame as a BMP
#define SDL_MAIN_HANDLED
#include "draw.hpp"

#include <cstdio>
#include <memory>

static int fail(const char *what) {
    std::fprintf(stderr, "game: cannot %s: %s\n", what, SDL_GetError());
    return 1;
}

static Controls read_keys() {
    const Uint8 *down = SDL_GetKeyboardState(nullptr);
    return {{float(down[SDL_SCANCODE_RIGHT] - down[SDL_SCANCODE_LEFT]),
             float(down[SDL_SCANCODE_DOWN] - down[SDL_SCANCODE_UP])},
            down[SDL_SCANCODE_SPACE] != 0};
}

// Returns false when the player quits.
static bool handle_events(std::unique_ptr<Game> &game) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) return false;
        if (event.type != SDL_KEYDOWN || event.key.repeat) continue;
        switch (event.key.keysym.sym) {
        case SDLK_ESCAPE: return false;
        case SDLK_p: game->toggle_pause(); break;
        case SDLK_s: game->slow_down(); break;
        case SDLK_r: game.reset(new Game(SDL_GetTicks())); break;
        default: break;
        }
    }
    return true;
}

static int play() {
    SDL_Window *window = nullptr;
    SDL_Renderer *renderer = nullptr;
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(int(field_width), int(field_height), SDL_WINDOW_RESIZABLE,
                                    &window, &renderer) != 0) {
        return fail("open a window");
    }
    SDL_SetWindowTitle(window, "ccsched");
    SDL_RenderSetLogicalSize(renderer, int(field_width), int(field_height));

    std::unique_ptr<Game> game(new Game(unsigned(SDL_GetPerformanceCounter())));
    for (auto last = std::chrono::steady_clock::now(); handle_events(game);) {
        const auto now = std::chrono::steady_clock::now();
        game->tick(ccsched::Seconds(now - last).count(), read_keys());
        last = now;
        SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255);
        SDL_RenderClear(renderer);
        Painter(renderer, *game).draw();
        SDL_RenderPresent(renderer);
    }
    std::printf("score %d\n", game->score);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    return 0;
}

static int screenshot(const char *file) {
    Game game(1);
    for (int frame = 0; frame < 1516; ++frame) {
        if (frame == 1430) game.slow_down();
        game.tick(1.0 / 60, autopilot(game));
    }

    const int zoom = 2;
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormat(
        0, zoom * int(field_width), zoom * int(field_height), 32, SDL_PIXELFORMAT_RGB888);
    SDL_Renderer *renderer = surface ? SDL_CreateSoftwareRenderer(surface) : nullptr;
    if (!renderer) return fail("draw");
    SDL_RenderSetScale(renderer, zoom, zoom);
    Painter(renderer, game).draw();
    SDL_RenderPresent(renderer);
    const int result = SDL_SaveBMP(surface, file) == 0 ? 0 : fail("save the screenshot");
    std::printf("score %d\n", game.score);
    SDL_DestroyRenderer(renderer);
    SDL_FreeSurface(surface);
    return result;
}

int main(int argc, char **argv) {
    const bool wants_screenshot = argc == 3 && std::string(argv[1]) == "--screenshot";
    if (argc > 1 && !wants_screenshot) {
        std::fputs("usage: game [--screenshot FILE]\n", stderr);
        return 2;
    }
    SDL_SetMainReady();
    const int result = wants_screenshot ? screenshot(argv[2]) : play();
    SDL_Quit();
    return result;
}
