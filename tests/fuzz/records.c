// Replays an input: one word that chooses the view, then records.
#include "tests/fuzz/stand_in.h"

#include <assert.h>

enum { TILE_WIDTH = 24, TILE_HEIGHT = 20 };

static struct {
    uint32_t record_by_record : 1, scale : 2, sharpness : 2, frustum : 2, draws_part : 1;
} choice;

// The largest is past the stand-in's viewport, so that replay narrows.
static int canvas_side(void) { return (int[]){0, 100, 333, 20000}[choice.scale]; }

static void place(int32_t width, int32_t height, Placement *placement)
{
    int side = canvas_side();
    *placement = (Placement){-8, -6, side ?: MAX(width, 1), side ?: MAX(height, 1), TILE_WIDTH, TILE_HEIGHT};
}

static const OffAxisFrustum *frustum(void)
{
#define SIDEWAYS \
    { \
        {0, 0, -1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0.1} \
    }
    static const OffAxisFrustum frusta[] = {
        {.offset = 0.03, .focus = 2, .units_per_metre = 1, .eye = 1},
        {.from_eye = SIDEWAYS, .from_middle = SIDEWAYS, .units_per_metre = 1, .is_angled = true},
        {.from_eye = SIDEWAYS, .units_per_metre = 9, .zoom = 2, .uniform = "mvp", .is_angled = true, .is_front = true},
    };
    return choice.frustum ? &frusta[choice.frustum - 1] : NULL;
}

static void hear(const char *text) { driver_reads(text, strlen(text)); }

static void hear_soft(const char *cause, int32_t width, int32_t height) { hear(cause); }

static void hear_failed_check(uint64_t key) {}

static void verify(const int32_t window[2], const int32_t expected_box[4], const void *expected,
                   const int32_t drawn_box[4], const void *drawn)
{
    driver_reads(expected, 4 * ((int64_t)expected_box[2] * expected_box[3]));
    driver_reads(drawn, 4 * ((int64_t)drawn_box[2] * drawn_box[3]));
}

// In the front end's place: it rewrites every shader, finds that every read can go to a detail, and proves
// every position.
static void answer(ShaderQuestion *question)
{
    for (int i = 0; i < question->shader_count; i++) {
        driver_reads(question->shaders[i].source, question->shaders[i].length);
        question->shaders[i].rewritten = "void main() {}";
    }
    for (int i = 0; i < question->uniform_count; i++) {
        hear(question->uniforms[i].name);
        question->uniforms[i].found = USE_MAY_READ_DETAIL;
    }
    question->outputs = question->kind == ASK_PLACEMENT ? "gl_ProjectionMatrix in_block 3 position" : "colour";
    question->is_answered = true;
}

// A chunk of its own gives an array an allocation of its own, whose end AddressSanitizer guards.
static bool replay_chunk(Replayer *target, const uint8_t *data, size_t bytes)
{
    void *chunk = memcpy(malloc(bytes), data, bytes);
    const char *refusal = glwall_replay(target, chunk, bytes, true);
    free(chunk);
    return !refusal;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < sizeof choice) return 0;
    memcpy(&choice, data, sizeof choice);
    reset_driver();
    View *view = glwall_view(&(Host){
        .place = place,
        .notice = hear,
        .verify = verify,
        .ask = answer,
        .soft = hear_soft,
        .check_failed = hear_failed_check,
        .sharpness = choice.sharpness,
        .canvas_side = canvas_side(),
        .draws_part = choice.draws_part,
        .frustum = frustum(),
    });
    Replayer *target = glwall_replayer(view);
    assert(target);
    for (size_t at = sizeof choice, bytes; at + 4 <= size; at += bytes) {
        bytes = size - at;
        if (choice.record_by_record) bytes = MIN(bytes, 4 * MAX(1, RECORD_WORDS(*(const uint32_t *)(data + at))));
        if (!replay_chunk(target, data + at, bytes)) break;
    }
    glwall_free_replayer(target);
    glwall_free_view(view);
    return 0;
}
