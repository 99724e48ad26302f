// Rewrites a shader so that it sees the program's window and not the tile. Built-in names are swapped for macros,
// which read uniforms that programs.c keeps up to date. A shader that needs none of them passes unchanged.
#include "renderer/replay.h"

#include <ctype.h>
#include <stdio.h>

enum { DEEPEST_CONDITION = 64 };

typedef struct {
    const char *start;
    size_t length;
    bool in_directive, starts_directive; // the latter for the word after `#`
} Token;

typedef struct {
    const char *at, *end;
    bool in_directive, after_hash;
} Scanner;

typedef enum { SAMPLER_UNKNOWN, SAMPLER_OTHER, SAMPLER_2D, SAMPLER_2D_MULTISAMPLE } Sampler;

typedef struct {
    bool frag_coord, upper_left, integer_centres, texels, point_size, moves_vertices;
} Needs;

static bool is_word(char c) { return isalnum((unsigned char)c) || c == '_'; }
static bool is(Token token, const char *text) { return token.length == strlen(text) && !memcmp(token.start, text, token.length); }
static bool starts(Token token, const char *text) { return token.length >= strlen(text) && !memcmp(token.start, text, strlen(text)); }

static bool next_token(Scanner *scanner, Token *token)
{
    const char *at = scanner->at, *end = scanner->end;
    while (at < end) {
        if (end - at > 1 && at[0] == '/' && at[1] == '*') {
            const char *close = memmem(at + 2, end - at - 2, "*/", 2);
            at = close ? close + 2 : end;
        } else if (end - at > 1 && at[0] == '/' && at[1] == '/') {
            while (at < end && *at != '\n') at++;
        } else if (*at == '\\') {
            at += 1 + (end - at > 1 && at[1] == '\r');
            at += at < end && *at == '\n';
        } else if (isspace((unsigned char)*at) || !*at) {
            if (*at++ == '\n') scanner->in_directive = scanner->after_hash = false;
        } else {
            break;
        }
    }
    if (at >= end) return false;
    bool opens = *at == '#' && !scanner->in_directive;
    *token = (Token){at, 1, scanner->in_directive |= opens, scanner->after_hash};
    scanner->after_hash = opens;
    while (is_word(*at) && at + token->length < end && is_word(at[token->length])) token->length++;
    scanner->at = at + token->length;
    return true;
}

static uint64_t hash_word(Token token)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < token.length; i++) hash = (hash ^ token.start[i]) * 0x100000001b3u;
    return hash;
}

static Sampler sampler_type(Token token)
{
    if (*token.start == 'i' || *token.start == 'u') token.start++, token.length--;
    if (is(token, "sampler2D") || is(token, "sampler2DShadow")) return SAMPLER_2D;
    if (is(token, "sampler2DMS")) return SAMPLER_2D_MULTISAMPLE;
    return token.length > 7 && starts(token, "sampler") && !islower((unsigned char)token.start[7]) && token.start[7] != '_' ? SAMPLER_OTHER : SAMPLER_UNKNOWN;
}

static bool counts_texels(Token token) { return is(token, "texelFetch") || is(token, "texelFetchOffset") || is(token, "textureSize"); }

// The type of the call's first argument, by the last of its names that was declared a sampler.
static Sampler first_argument(Scanner scanner, const Map *samplers)
{
    Sampler found = SAMPLER_UNKNOWN;
    Token token;
    for (int depth = 0; next_token(&scanner, &token);) {
        depth += is(token, "(") - is(token, ")");
        if (depth <= 0 || (depth == 1 && is(token, ","))) break;
        if (map_get(samplers, hash_word(token))) found = map_get(samplers, hash_word(token));
    }
    return found;
}

static Needs survey(Scanner scanner, int stage, bool narrows, ShaderFacts *facts)
{
    Needs needs = {0};
    bool fragment = stage == STAGE_FRAGMENT, ends_vertices = false;
    for (Token token; next_token(&scanner, &token);) {
        needs.frag_coord |= fragment && is(token, "gl_FragCoord");
        needs.upper_left |= is(token, "origin_upper_left");
        needs.integer_centres |= is(token, "pixel_center_integer");
        needs.texels |= counts_texels(token);
        needs.point_size |= is(token, "gl_PointSize");
        ends_vertices |= stage == STAGE_GEOMETRY ? is(token, "EmitVertex") : is(token, "main");
        facts->stores |= fragment && (is(token, "imageStore") || starts(token, "imageAtomic") || starts(token, "atomicCounter") || is(token, "atomicAdd"));
    }
    ends_vertices &= stage < STAGE_FRAGMENT && stage != STAGE_CONTROL;
    needs.point_size &= ends_vertices;
    needs.moves_vertices = ends_vertices && narrows;
    return needs;
}

static void add(Buffer *out, const char *text) { buffer_append(out, text, strlen(text)); }

static void add_staged(Buffer *out, const char *format, int stage)
{
    char text[256];
    snprintf(text, sizeof text, format, stage, stage);
    add(out, text);
}

static void declare(Buffer *out, Needs needs, int stage)
{
    add(out, "\n#ifndef glwall_vec4\n#ifdef GL_ES\n#define glwall_vec4 highp vec4\n#else\n#define glwall_vec4 vec4\n#endif\n");
    if (stage == STAGE_FRAGMENT) {
        add(out, needs.upper_left ? "#define glwall_map glwall_window_down\n" : "#define glwall_map glwall_window\n");
        add(out, needs.integer_centres ? "#define glwall_half 0.5\n" : "#define glwall_half 0.0\n");
        add(out, "uniform glwall_vec4 glwall_map;\n"
                 "#define glwall_xy ((gl_FragCoord.xy + glwall_half) * glwall_map.xy + glwall_map.zw)\n"
                 "#define glwall_gl_FragCoord vec4(glwall_xy - glwall_half, gl_FragCoord.zw)\n");
    }
    // An enlarged texture is told by its size. A fetch takes the texel that lies where this fragment does in its pixel.
    if (needs.texels) {
        add(out, stage == STAGE_FRAGMENT ? "#define glwall_within fract(glwall_xy)\n" : "#define glwall_within 0.5\n");
        add(out, "uniform glwall_vec4 glwall_sharp;\n"
                 "#define glwall_is_sharp(size) (size == ivec2(glwall_sharp.xy))\n"
                 "#define glwall_at(size, p) (glwall_is_sharp(size) ? ivec2(floor((vec2(p) + glwall_within) * glwall_sharp.xy / glwall_sharp.zw)) : (p))\n"
                 "#define glwall_size(size) (glwall_is_sharp(size) ? ivec2(glwall_sharp.zw) : size)\n"
                 "#define glwall_texelFetch(s, p, level) texelFetch(s, glwall_at(textureSize(s, 0), p), level)\n"
                 "#define glwall_texelFetchOffset(s, p, level, offset) glwall_texelFetch(s, (p) + (offset), level)\n"
                 "#define glwall_textureSize(s, level) glwall_size(textureSize(s, level))\n"
                 "#define glwall_ms_texelFetch(s, p, index) texelFetch(s, glwall_at(textureSize(s), p), index)\n"
                 "#define glwall_ms_textureSize(s) glwall_size(textureSize(s))\n");
    }
    if (needs.point_size) add_staged(out, "uniform glwall_vec4 glwall_point%d;\n", stage);
    if (needs.moves_vertices) add_staged(out, "uniform glwall_vec4 glwall_clip%d;\n", stage);
    add(out, "#define glwall_finish");
    if (needs.point_size) add_staged(out, " gl_PointSize *= glwall_point%d.x;", stage);
    if (needs.moves_vertices) add_staged(out, " gl_Position.xy = gl_Position.xy * glwall_clip%d.xy + gl_Position.w * glwall_clip%d.zw;", stage);
    add(out, "\n#define glwall_EmitVertex() do { glwall_finish EmitVertex(); } while (false)\n#endif\n");
}

// Declarations must follow every #extension, and we cannot know which branches of #if are taken. So they go, behind a
// guard, before the first code of every branch that starts outside any function.
typedef struct {
    int braces, conditions, braces_at[DEEPEST_CONDITION];
    bool due, between_statements;
} Place;

static bool declares_before(Place *place, Token token)
{
    if (token.starts_directive) {
        int open = place->conditions;
        if (starts(token, "if") && place->conditions++ < DEEPEST_CONDITION) place->braces_at[open] = place->braces;
        if (starts(token, "el") && open > 0 && open <= DEEPEST_CONDITION) place->braces = place->braces_at[open - 1];
        if (is(token, "endif") && open > 0) place->conditions--;
        place->due |= starts(token, "el") || is(token, "endif");
    }
    if (token.in_directive) return false;
    bool now = place->due && !place->braces && place->between_statements && is_word(*token.start);
    place->due &= !now;
    place->braces += is(token, "{") - is(token, "}");
    place->between_statements = is(token, ";") || is(token, "}") || (place->braces && place->conditions);
    return now;
}

ShaderFacts rewrite_shader(const char *source, size_t bytes, int stage, bool narrows, Buffer *out)
{
    ShaderFacts facts = {0};
    Scanner scanner = {source, source + bytes, false, false};
    Needs needs = survey(scanner, stage, narrows, &facts);
    bool finishes = needs.point_size || needs.moves_vertices, wraps_main = finishes && stage != STAGE_GEOMETRY;
    if (!needs.frag_coord && !needs.texels && !finishes) return buffer_append(out, source, bytes), facts;

    Map samplers = {0};
    Place place = {.due = true, .between_statements = true};
    Sampler declaring = SAMPLER_UNKNOWN;
    bool declared_for_good = false;
    const char *copied = source;
    for (Token token, previous = {"", 0, false, false}; next_token(&scanner, &token); previous = token) {
        buffer_append(out, copied, token.start - copied);
        copied = token.start;
        if (declares_before(&place, token) && !declared_for_good) {
            declare(out, needs, stage);
            declared_for_good = !place.conditions;
        }
        if (sampler_type(token)) declaring = sampler_type(token);
        else if (declaring && is_word(*token.start) && (sampler_type(previous) || is(previous, ","))) map_set(&samplers, hash_word(token), declaring);
        else if (is(token, ";") || is(token, ")") || is(token, "#") || (is_word(*token.start) && !is(previous, "["))) declaring = SAMPLER_UNKNOWN;

        if (is(token, "gl_FragCoord") && stage == STAGE_FRAGMENT && !is(previous, "vec4") && !is(previous, "invariant")) add(out, "glwall_");
        if (wraps_main ? is(token, "main") : finishes && is(token, "EmitVertex")) add(out, "glwall_");
        if (counts_texels(token) && !is(previous, "define") && !is(previous, "defined") && !starts(previous, "if")) {
            Sampler sampler = first_argument(scanner, &samplers);
            facts.fetches_blindly |= sampler == SAMPLER_UNKNOWN;
            if (sampler >= SAMPLER_2D) add(out, sampler == SAMPLER_2D ? "glwall_" : "glwall_ms_");
        }
    }
    buffer_append(out, copied, strnlen(copied, source + bytes - copied));
    if (wraps_main) add(out, "\nvoid main() { glwall_main(); glwall_finish }\n");
    map_free(&samplers);
    return facts;
}
