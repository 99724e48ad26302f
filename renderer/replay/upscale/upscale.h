// Two levels for each render target. The base is the program's own image, drawn as on the head node. The detail holds
// what this view shows of it, at the wall's resolution. docs/sharpness.md has the whole scheme.
#pragma once

#include "renderer/replay/shaders/shaders.h"
#include "renderer/replay/tile/tile.h"
#include "renderer/replay/upscale/areas.h"

#pragma GCC visibility push(hidden)

enum { MOST_EDGES = 256, MOST_READS = 16, MOST_PRIORS = 16, MOST_SOFT_NOTES = 32, CACHED_FRAMEBUFFERS = 16 };
enum { PROBE_SIDE = 96 };
enum { MOST_REPEATED_PROBES = 24 }; // in a frame; the round then goes on in the next
enum { MOST_LATE_PROBES = 32 };
enum { SETTLING_FRAMES = 3 }; // after which what a program has kept doing is taken for its habit
#define VIEW_CAUSE "a texture view of a render target"
#define SELF_CHECK_CAUSE "a shader whose sharp picture differed from the program's own"
enum { WINDOW_BACK, WINDOW_FRONT, WINDOW_DEPTH, WINDOW_IMAGES };

// One level of an image: a texture or a renderbuffer.
typedef struct {
    GLuint name;           // or 0
    GLenum target, format; // the format is a sized one once `is_described`
    int samples, layers;
    bool is_described, is_integer;
    Target place;
} Plane;

typedef struct Image Image;
typedef struct Layout Layout;

typedef enum {
    EDGE_UNSEEN,    // the draw left no mark near this view
    EDGE_UNRELATED, // a lookup: the place that is read does not follow the place that is drawn
    EDGE_ALIGNED,   // moved, scaled, mirrored or turned by a right angle
    EDGE_WARPED,
} EdgeKind;

// Where an image is read for each place in another.
typedef struct {
    EdgeKind kind;
    double rate[2], shift[2]; // aligned: source = destination * rate + shift, by the source's axes
    bool is_transposed;
    bool steps_evenly; // each pixel is a whole number of texels, or each texel of pixels, so fetches can read detail
    Area reach;        // what is read for the part of the destination that this view needs
} Mapping;

// Who reads an image: a sampler of a program, a unit of fixed function, or copies.
typedef struct {
    uint64_t key;
    int index;
    Image *destination;
} Reader;
enum { READER_COPIES = -1 }; // as an index

typedef struct {
    Reader reader;
    Mapping mapping;
    uint64_t probed_in, seen_in; // frames
    uint64_t round;
    int age; // in frames with a probe
} Edge;

// What a detail texture's parameters were last set to.
typedef struct {
    TrackedSampling sampling;
    uint32_t version;
    bool is_set, is_swizzled;
} DetailParameters;

struct Image {
    TrackedImage *tracked; // NULL for one of a window's buffers
    GLenum given_format, given_type;
    int given_samples;
    Plane base, detail;
    Layout *layout; // NULL until it is drawn in
    Image *next;    // in that layout
    Area stale;     // the base has changed here, and the detail has not
    GLbitfield stale_buffers;
    bool is_flat;    // it holds no more than a clear has left, so stretching it loses nothing
    bool is_refused; // the driver cannot draw in such a detail
    Edge *edges;
    int edge_count, edge_room, probe_count;
    uint64_t probed_in;
    DetailParameters parameters;
};

enum { DEMAND_OF_VIEW, DEMAND_OF_SHARE, DEMANDS }; // a renderer with helpers draws only a share of its view

// Images that have been in one framebuffer, and so must have their details in one place.
struct Layout {
    Image *images;
    Layout *next;
    Surface *window; // or NULL
    Target place;    // of no size if there is no detail
    Area demand[DEMANDS], found[DEMANDS];
    bool is_placed, was_found; // edges lead from it to a window
    bool is_guess, is_reduced, is_idle;
    uint64_t written_in, restless_until;  // frames
    int frames_written, frames_rewritten; // the second counts those in a row that began by replacing all of it
    double memory_share;                  // halved each time that the driver has no room
};

// The images of a framebuffer that a command uses.
typedef struct {
    Image *at[TRACKED_POINTS];
    const TrackedFramebuffer *framebuffer;
    Layout *layout;
    bool has_others; // which can have no detail
} Attachments;

// A render target that the coming draw samples.
typedef struct {
    Image *image;
    int index, unit;
    bool fetches, wants_probe;
    bool is_covered; // for fixed function, which cannot fall back on the base texel by texel
    bool takes_detail;
    Mapping mapping;
    struct {
        int unit;
        GLenum target; // or 0
        GLuint replaced;
    } bound;
    GLfloat texture_matrix[16]; // the program's, while fixed function reads the detail
} Read;

typedef struct {
    Read each[MOST_READS];
    int count;
    bool is_fixed;
    bool has_coarse_mask; // a base may decide which depths are written, as in image-based CSG
    uint64_t key;
    Image *destination;
} Reads;

typedef enum { PASS_PROBE, PASS_SPRITES, PASS_BASE, PASS_DETAIL } PassKind;

// The passes of one command.
typedef struct {
    Operation operation;
    Attachments used, source; // the second has no layout unless it is sharp
    bool is_window;
    GLbitfield uses, writes;
    Area area; // that it may change
    Reads reads;
    Read *probed;
    bool probes_sprites, is_decided, is_soft, has_coarse_depth;
    PassKind levels[2], kind;
    int level_count, levels_done;
    GLuint own_framebuffer, other_framebuffer; // the one that the program has bound, and that of the other level
    Target own_target, detail_target;
    bool has_pushed, has_paused, has_bound;
} Plan;

typedef struct {
    struct {
        GLuint name;
        GLenum target;
        int layer; // or ALL_LAYERS
    } at[TRACKED_POINTS];
    GLenum draw_buffers[TRACKED_COLOURS], read_buffer;
} FramebufferKey;
enum { ALL_LAYERS = -1 };

typedef struct UpscaleContext {
    Plan plan;
    bool detail_goes_first;
    struct {
        FramebufferKey key;
        GLuint name;
        bool is_complete;
    } framebuffers[CACHED_FRAMEBUFFERS];
    uint64_t planes_freed; // when those were made
    GLuint sprite_query;
    struct {
        Target target;
        Area needed;
        bool writes, is_taken; // by late_probes_keep
    } probe;
} UpscaleContext;

typedef struct UpscaleSurface {
    Layout layout;
    Image images[WINDOW_IMAGES];
    uint64_t generation;  // the surface's, when those were filled in
    uint64_t base_until;  // the frame up to which a hazard needs the base
    bool has_rough_depth; // the base's depth was scaled down from the detail's
} UpscaleSurface;

// What is known of a program from watching it draw.
typedef struct {
    uint64_t next_check;
    int checks, frames_waited;
    uint64_t sprite_round, sprites_probed_in, big_sprites_until;
    int sprite_probes;
} ProgramRecord;

typedef struct {
    char cause[120];
    const Image *image; // or NULL, if the size is given and it is known to be shown
    int size[2];
    bool is_consequence;
    Area written, sharp; // of a copy, which is soft only if more is shown of the first than the second
} SoftNote;

typedef struct {
    Image *source; // NULL once either image has gone
    Reader reader;
    Target target;
    Area needed;
} LateProbe;

typedef struct UpscaleReplayer {
    uint64_t frame, round; // probes are repeated once a round
    uint64_t round_began_in;
    double round_began_at;
    int repeated_probes;
    bool is_round_unfinished;
    Surface *shown;
    Layout *layouts; // but for the windows'
    bool edges_changed;
    uint64_t planes_freed;
    Plane probe;
    struct {
        Plane sheet;
        LateProbe each[MOST_LATE_PROBES];
        int count;
    } late;
    struct {
        Area extent, demand;
        uint64_t frame;
    } priors[MOST_PRIORS];
    int next_prior;
    Map mipmapped; // what is known of the textures with uploaded mipmaps, by address
    Buffer pending_mipmaps;
    int unlike_count;
    Map programs; // ProgramRecords, by key
    struct {
        Image *image; // NULL between checks
        uint64_t key;
        Box box;
        int layer;
        double before;
        int in_this_frame;
        uint64_t window_base_until;
    } check;
    SoftNote notes[MOST_SOFT_NOTES];
    int note_count, frames_of_consequences;
} UpscaleReplayer;

#define UPSCALE (replayer->upscale)
#define EACH_LAYOUT(layout) for (Layout *layout = UPSCALE->layouts; layout; layout = layout->next)
#define EACH_IMAGE(image, layout) for (Image *image = (layout)->images; image; image = image->next)
#define EACH_EDGE(edge, image) for (Edge *edge = (image)->edges; edge < (image)->edges + (image)->edge_count; edge++)

static inline GLbitfield upscale_buffers(const Image *image) { return buffers_of(image->base.format); }
static inline Area upscale_extent(const Image *image) { return area_of_size(image->base.place.program_size); }
static inline Target upscale_base_place(const int size[2])
{
    return (Target){.scale = {1, 1}, .size = {size[0], size[1]}, .program_size = {size[0], size[1]}};
}

// hooks.c
void upscale_attach(View *view);
ProgramRecord *upscale_record(uint64_t key);
void upscale_forget_image(Image *image); // it is about to go, or to become another

// wall_scale.c
Target wall_scale_place(const int size[2], bool looks_ahead); // the window's, for an image of that size
bool wall_scale_enlarges(const Target *place);
bool wall_scale_wants_details(void);

// planes.c: all in the root context.
bool planes_describe(Plane *plane);                        // false if the driver cannot draw in it
Plane planes_make(const Plane *like, const Target *place); // its name is 0 if there is no memory
bool planes_can_be_read(void);                             // in any context
void planes_free(Plane *plane);
void planes_attach(GLenum binding, GLenum point, GLenum target, GLuint name, int layer);
void planes_attach_alone(GLenum binding, const Plane *plane, int layer);
void planes_detach(void);
typedef struct {
    const Plane *plane;
    int layer;
    Box box;
} PlanePart;
void planes_copy_pixels(PlanePart from, PlanePart to, GLbitfield buffers, GLenum filter);
void planes_copy(PlanePart from, PlanePart to, GLbitfield buffers, GLenum filter); // boxes in the program's texels
void planes_resample(const Plane *from, const Plane *to, Area area, GLbitfield buffers, GLenum filter); // all layers

// images.c
Image *upscale_image(const TrackedImage *tracked); // NULL if it can have no detail
bool upscale_may_be_view_of(const TrackedImage *view, const Image *image);
void upscale_write_through_view(const TrackedImage *view); // or any other image, or NULL
void upscale_image_defined(TrackedImage *tracked);
void upscale_image_freed(TrackedImage *tracked);
void upscale_image_written(const ImageWrite *write);

// details.c
bool details_lack_base(const Image *image);
bool details_provide(Image *image); // where its layout says
void details_move(Image *image);
void details_drop(Image *image);
void details_go_stale(Image *image, Area area, GLbitfield buffers);
void details_refresh(Image *image);
void details_before_overwrite(Image *image, Area area, GLbitfield buffers);
bool details_have_coarse_depth(const Image *image, Area area);
bool details_are_sharp(Image *image); // and then ready to be read

// layouts.c
Layout *layouts_join(Image *image, Layout *layout); // or NULL for one of its own
void layouts_leave(Image *image);
void layouts_settle(Layout *layout, bool rewrites); // before each write
void layouts_drop_all(void);
Area layouts_extent(const Layout *layout);
Area layouts_needed(const Layout *layout);

// placing.c
Target placing_choose(Layout *layout);
Target placing_cover(Layout *layout, Area area); // at least that, with no margin

// demand.c
bool demand_same_reader(Reader a, Reader b);
bool demand_was_probed(const Image *source, const Edge *edge); // in this frame
const Edge *demand_find_edge(const Image *source, Reader reader);
bool demand_wants_probe(const Image *source, Reader reader);
void demand_note_edge(Image *source, Reader reader, const Mapping *mapping);
Mapping demand_copy_mapping(Box from, Box to);
Area demand_map_area(const Mapping *mapping, Area area); // from the destination to the source
void demand_note_copy(Image *source, Box from, Image *destination, Box to);
Area demand_reach_of_share(const Mapping *mapping, const Layout *destination);
void demand_forget_destination(const Image *destination);
void demand_propagate(void);

// probes.c
typedef enum { PROBE_FOR_READS, PROBE_FOR_FETCHES, PROBE_FOR_SPRITES } ProbeKind;
// These two bind the probe's framebuffer, and set the target.
bool probes_begin(const Layout *destination, ProbeKind kind, bool is_whole);
bool probes_begin_over(Area area, Area extent, bool writes);
void probes_end(void);
GLuint probes_framebuffer(const Plane *image);
void probes_read_back(const Plane *image, int rows, GLubyte *cells);
const GLubyte (*probes_read_cells(void))[4]; // of the last probe, row by row
Mapping probes_read(const Image *source, bool fetches);
typedef struct {
    float read[PROBE_SIDE][PROBE_SIDE][2]; // where in the source; NAN if nowhere
    Target target;
    Area needed;
} ProbeSamples;
const ProbeSamples *probes_sample(const int size[2]); // of the last probe; the size is the source's
void probes_decode(const GLubyte (*cells)[4], const int size[2], ProbeSamples *samples);

// probe_fit.c
Mapping probe_fit(const ProbeSamples *samples, bool fetches);

// late_probes.c
bool late_probes_keep(Image *source, Reader reader); // the probe that has just been drawn, before probes_end
bool late_probes_have(const Image *source, Reader reader);
void late_probes_forget(const Image *image);
void late_probes_read(void);

// reads.c
void reads_note_mapping(Image *source, Reader reader, Mapping *mapping);
void reads_gather(Reads *reads, Image *destination);
Read *reads_next_probe(Reads *reads);
bool reads_begin_probe(Reads *reads, Read *read);
void reads_end_probe(Reads *reads, Read *read);
bool reads_choose(Reads *reads); // false if the draw would compare itself with depths that are not sharp
bool reads_take_details(const Reads *reads);
bool reads_sample(const Reads *reads, const Attachments *attachments);
bool reads_use_mipmaps(const Read *read);
bool reads_have_whole_detail(const Image *image);

// bindings.c
void bindings_use_details(Reads *reads);
void bindings_restore(Reads *reads);

// attachments.c
Attachments attachments_for_drawing(GLbitfield buffers, int draw_buffer);
Attachments attachments_for_reading(GLbitfield buffers);
Image *attachments_first(const Attachments *attachments);
bool attachments_hold(const Attachments *attachments, const Image *image);
GLuint attachments_detail_framebuffer(const Attachments *attachments, bool is_read); // 0 if there can be none

// framebuffers.c
GLuint framebuffers_find(const FramebufferKey *key); // 0 if it is not complete
void framebuffers_purge(bool all);

// window_base.c
UpscaleSurface *window_base_of(Surface *surface);
bool window_base_is_kept(Surface *surface);
GLuint window_base_framebuffer(Surface *surface); // makes the base if need be; 0 if it cannot
void window_base_refresh(Surface *surface);
void window_base_drop(Surface *surface);

// plans.c
bool plans_make(Operation *operation);
void plans_decide(Plan *plan);

// passes.c
bool upscale_can_pause_feedback(void);
void upscale_draw_into(GLuint framebuffer, const Target *target);
void upscale_begin_pass(void);
bool upscale_end_pass(void);

// sprites.c
bool sprites_want_probe(const Plan *plan);
bool sprites_have_big_fixed_size(const Target *place);
bool sprites_begin_probe(const Plan *plan);
void sprites_end_probe(void);
bool sprites_are_too_big(const Plan *plan);

// mipmaps.c
void mipmaps_note_write(const ImageWrite *write);
void mipmaps_forget(const TrackedImage *texture);
void mipmaps_examine_pending(void);
bool mipmaps_would_mislead(void); // in the coming draw

// self_check.c
bool self_check_is_due(uint64_t key);
void self_check_await_window(uint64_t key);
void self_check_begin(Image *image, int layer, uint64_t key);
void self_check_end(void);

// soft_notes.c
void soft_note(const char *cause, const Image *image);
void soft_note_consequence(const char *cause, const Image *image);
void soft_note_far_copy(const Image *source, Box from, const Image *destination, Box to);
void soft_note_shown(const char *cause, const int size[2]);
void soft_notes_forget(const Image *image);
void soft_notes_report(void);

#pragma GCC visibility pop
