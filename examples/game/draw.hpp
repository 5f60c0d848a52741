// Draws the game from coloured triangles, so that it needs no image or font file.
#pragma once

#include "game.hpp"

#include <SDL.h>

#include <string>

class Painter {
public:
    Painter(SDL_Renderer *renderer, const Game &game)
        : renderer_(renderer), game_(game), lag_(game.lag()) {}

    void draw() {
        sky();
        flush(SDL_BLENDMODE_BLEND);
        for (const Body &body : game_.rocks) rock(body);
        flush(SDL_BLENDMODE_BLEND);
        lights();
        flush(SDL_BLENDMODE_ADD);
        ship();
        display();
        flush(SDL_BLENDMODE_BLEND);
    }

private:
    static SDL_Color rgba(Uint32 bits) {
        return {Uint8(bits >> 24), Uint8(bits >> 16), Uint8(bits >> 8), Uint8(bits)};
    }

    // A repeatable number from 0 to 1.
    static float noise(unsigned seed) {
        seed = (seed ^ (seed >> 15)) * 2246822519U;
        seed = (seed ^ (seed >> 13)) * 3266489917U;
        return static_cast<float>((seed ^ (seed >> 16)) % 1000) / 1000;
    }

    Vec place(const Body &body) const { return body.at - body.speed * lag_; }

    // `tip` is the colour at `a`, and `base` at the other two.
    void triangle(Vec a, Vec b, Vec c, Uint32 tip, Uint32 base) {
        vertices_.push_back({{a.x, a.y}, rgba(tip), {0, 0}});
        vertices_.push_back({{b.x, b.y}, rgba(base), {0, 0}});
        vertices_.push_back({{c.x, c.y}, rgba(base), {0, 0}});
    }

    void box(Vec at, Vec size, Uint32 top, Uint32 bottom) {
        const Vec right = at + Vec{size.x, 0}, below = at + Vec{0, size.y};
        triangle(below, at, right, bottom, top);
        triangle(right, at + size, below, top, bottom);
    }

    void disc(Vec at, float radius, Uint32 centre, Uint32 rim) {
        const int sides = radius < 20 ? 10 : 40;
        const auto corner = [&](int i) {
            return at + direction(6.2832F * float(i % sides) / float(sides)) * radius;
        };
        for (int i = 0; i < sides; ++i) triangle(at, corner(i), corner(i + 1), centre, rim);
    }

    void glow(Vec at, float radius, Uint32 colour) { disc(at, radius, colour, colour & ~0xffU); }

    void streak(Vec head, Vec tail, float width, Uint32 colour) {
        const Vec side = Vec{-tail.y, tail.x} * (width / tail.length());
        triangle(head + tail, head + side, head - side, colour & ~0xffU, colour);
    }

    // Each glyph is five rows of three dots, one octal digit to a row.
    void text(Vec at, float dot, const std::string &words, Uint32 colour) {
        static const unsigned digits[] = {075557, 026227, 071747, 071317, 055711,
                                          074717, 074757, 071122, 075757, 075717};
        static const unsigned letters[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553,
                                           055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                           025552, 065644, 025563, 065655, 034216, 072222, 055557,
                                           055552, 055775, 055255, 055222, 071247};
        at.x -= (4 * float(words.size()) - 1) * dot / 2;
        for (const char sign : words) {
            const unsigned glyph = sign >= 'A'   ? letters[sign - 'A']
                                   : sign >= '0' ? digits[sign - '0']
                                                 : 0;
            for (int row = 0; row < 5; ++row) {
                for (int column = 0; column < 3; ++column) {
                    if (!(glyph >> (14 - 3 * row - column) & 1)) continue;
                    box(at + Vec{float(column), float(row)} * dot, {dot, dot}, colour, colour);
                }
            }
            at.x += 4 * dot;
        }
    }

    void flush(SDL_BlendMode mode) {
        SDL_SetRenderDrawBlendMode(renderer_, mode);
        SDL_RenderGeometry(renderer_, nullptr, vertices_.data(), int(vertices_.size()), nullptr, 0);
        vertices_.clear();
    }

    void sky() {
        box({0, 0}, {field_width, field_height}, 0x070a1eff, 0x1c1240ff);
        glow({190, 170}, 380, game_.slowed() ? 0x1f8fd070 : 0x3a4fd050);
        glow({820, 470}, 420, 0xc0309060);
        for (unsigned star = 0; star < 200; ++star) {
            const float depth = 0.2F + noise(3 * star + 1);
            const float y = noise(3 * star + 2) * field_height + game_.distance * depth;
            glow({noise(3 * star + 3) * field_width, std::fmod(y, field_height)},
                 0.8F + 1.6F * depth, 0xdce8ffff);
        }
    }

    // A fan of facets, lit from the upper left.
    void rock(const Body &body) {
        const unsigned sides = 9;
        const Vec at = place(body);
        const float spin = at.y * (noise(body.look) - 0.5F) / 40;
        const auto angle = [&](unsigned i) { return spin + 6.2832F * float(i) / float(sides); };
        const auto corner = [&](unsigned i) {
            const float reach = 0.82F + 0.3F * noise(body.look + i % sides);
            return direction(angle(i % sides)) * (body.size * reach);
        };
        const auto shade = [](float light) {
            return Uint32(44 + 130 * light) << 24 | Uint32(36 + 128 * light) << 16 |
                   Uint32(74 + 136 * light) << 8 | 0xff;
        };
        const Vec top = at - Vec{0.12F, 0.14F} * body.size;
        for (unsigned i = 0; i < sides; ++i) {
            const Uint32 facet = shade(0.5F - 0.5F * std::cos(angle(i) - 0.5F));
            const Vec inner = top + corner(i) * 0.5F, next = top + corner(i + 1) * 0.5F;
            triangle(inner, at + corner(i), at + corner(i + 1), facet, facet);
            triangle(inner, at + corner(i + 1), next, facet, facet);
            triangle(top, inner, next, shade(0.6F), shade(0.52F));
        }
    }

    void lights() {
        static const Uint32 embers[] = {0xffd166ff, 0xff8c42ff, 0xff4f79ff};
        for (const Body &spark : game_.sparks) {
            const Uint32 colour = embers[spark.look % 3];
            glow(place(spark), spark.size * 5, colour & 0xffffff30);
            streak(place(spark), spark.speed * -0.09F, spark.size * 0.45F, colour);
        }
        for (const Body &shot : game_.shots) {
            glow(place(shot), 16, 0x40e0ff70);
            streak(place(shot), shot.speed * -0.07F, 2.5F, 0xb0f8ffff);
        }
        if (game_.lives == 0) return;
        const Vec at = place(game_.ship);
        glow(at + Vec{0, 22}, 44, 0x30b0ff90);
        streak(at + Vec{0, 12}, {0, 60 + 14 * noise(unsigned(game_.distance))}, 7, 0x90e8ffff);
        if (game_.shielded()) disc(at, 42, 0x40e0ff00, 0x40e0ff60);
    }

    void ship() {
        if (game_.lives == 0) return;
        const Vec at = place(game_.ship);
        for (float side : {-1.0F, 1.0F}) {
            const auto point = [&](float x, float y) { return at + Vec{x * side, y}; };
            const Uint32 hull = side < 0 ? 0xf4f8ffff : 0xa9b8dcff;
            triangle(point(28, 22), point(4, -10), point(4, 12), 0xff4f79ff, 0x9c2a66ff);
            triangle(point(0, -30), point(12, 18), point(0, 12), hull, hull);
            triangle(point(0, -14), point(4, 2), point(0, 5), 0x40e0ffff, 0x1560b0ff);
        }
    }

    void display() {
        const float middle = field_width / 2;
        const Uint32 white = 0xf4f8ffff, dim = 0x9aa6d8ff;
        const Uint32 meter = game_.slowed() || game_.charge() == 1 ? 0x40e0ffff : dim;
        text({90, 22}, 4, "WAVE " + std::to_string(game_.wave), white);
        text({field_width - 110, 22}, 4, "SCORE " + std::to_string(game_.score), white);
        for (int life = 0; life < game_.lives; ++life) {
            const Vec at{52 + 22 * float(life), 52};
            triangle(at, at + Vec{8, 16}, at + Vec{-8, 16}, white, 0xff4f79ff);
        }
        text({middle, 18}, 3, "SLOW MOTION", meter);
        box({middle - 120, 42}, {240, 6}, 0xffffff28, 0xffffff28);
        box({middle - 120, 42}, {240 * float(game_.charge()), 6}, meter, meter);
        text({middle, field_height - 22}, 2, "ARROWS MOVE    SPACE FIRE    S SLOW    P PAUSE", dim);

        if (game_.playing()) return;
        box({0, 0}, {field_width, field_height}, 0x070a1ea0, 0x070a1ea0);
        text({middle, 200}, 12, game_.lives > 0 ? "PAUSED" : "GAME OVER", white);
        if (game_.cursor_lit) text({middle, 300}, 4, game_.lives > 0 ? "PRESS P" : "PRESS R", dim);
    }

    SDL_Renderer *renderer_;
    const Game &game_;
    float lag_;
    std::vector<SDL_Vertex> vertices_;
};
