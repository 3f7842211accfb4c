/* Searches a workgroup's accesses to shared memory for races between subgroups, and for reads of what nothing wrote.
   The log has each thread's accesses in order, and all those before a barrier ahead of all those after it. */
#include "explain/trace.h"

typedef enum use { PLAIN_READ, PLAIN_WRITE, ATOMIC_READ, ATOMIC_WRITE, USE_COUNT } use;

/* The smallest unit that the shader accesses. */
typedef struct cell {
    uint32_t group, stretch; /* for which the rest holds; a stretch lies between two barriers */
    bool is_written;
    const gml_logged_access *users[USE_COUNT][2]; /* the first of each use, and one from another subgroup */
    const gml_logged_access *setters[2];          /* likewise, of two threads that wrote without reading */
} cell;

typedef struct early_read {
    const gml_logged_access *access;
    const cell *of;
} early_read;

struct gml_hazards {
    gml_arena *arena;
    gml_trace *trace;
    const gml_step_trace *step;
    bool sees_all_writes;
    uint32_t cell_bytes;
    cell *cells;
    size_t cell_count;
    uint32_t group, stretch;
    early_read *early_reads;
    size_t early_read_count, early_read_room;
    bool *has_raced, *has_read_early; /* by site */
};

gml_hazards *gml_hazards_create(gml_arena *arena, gml_trace *trace, const gml_step_trace *step) {
    const gml_instrumented *copy = step->log->copy;
    if (!copy->shader.shared_bytes)
        return NULL;
    gml_hazards *hazards = gml_arena_allocate(arena, 1, sizeof *hazards);
    *hazards = (gml_hazards){arena, trace, step, !step->cut, GML_BANK_BYTES};
    uint64_t bytes = 0;
    for (const gml_access *each = copy->accesses; each && each < copy->accesses + copy->access_count; each++) {
        if (each->space != GML_SPACE_SHARED)
            continue;
        hazards->sees_all_writes &= !each->writes || !each->uncounted;
        bytes = GML_MAX(bytes, each->shared_start + copy->shader.shared_bytes);
    }
    for (uint32_t i = 0; i < copy->site_count; i++) {
        const gml_site site = copy->sites[i];
        const bool is_of_whole_words = (site.used & 0x1111) * 15 == site.used;
        if (gml_access_at(step, i)->space == GML_SPACE_SHARED && !is_of_whole_words)
            hazards->cell_bytes = 1;
    }
    hazards->cell_count = bytes / hazards->cell_bytes;
    hazards->cells = gml_arena_allocate(arena, hazards->cell_count, sizeof *hazards->cells);
    hazards->has_raced = gml_arena_allocate(arena, copy->site_count, sizeof(bool));
    hazards->has_read_early = gml_arena_allocate(arena, copy->site_count, sizeof(bool));
    return hazards;
}

static const char *name_of(const gml_access *access) { return *access->name ? access->name : "shared memory"; }

static void report_race(gml_hazards *job, const gml_logged_access *own, const gml_logged_access *other) {
    /* Whichever came first, the read is blamed, or else the later line. */
    const bool own_writes = gml_access_at(job->step, own->site)->writes;
    if (own_writes && (!gml_access_at(job->step, other->site)->writes || other->site > own->site)) {
        const gml_logged_access *swapped = own;
        own = other;
        other = swapped;
    }
    if (job->has_raced[own->site])
        return;
    job->has_raced[own->site] = true;
    const gml_access *access = gml_access_at(job->step, own->site);
    gml_add_finding(job->trace, GML_RACE, access,
                    gml_arena_format(job->arena,
                                     "thread %u %s byte %u of %s, which thread %u of another subgroup writes at %s, "
                                     "with no barrier between them",
                                     own->lane, access->writes ? "writes" : "reads", own->offset, name_of(access),
                                     other->lane,
                                     gml_position_text(job->arena, gml_access_at(job->step, other->site)->position)));
}

static void note_user(const gml_logged_access *users[2], const gml_logged_access *access, uint32_t lanes_together) {
    if (!users[0])
        users[0] = access;
    else if ((users[0]->lane ^ access->lane) >= (int)lanes_together)
        users[1] = access;
}

static const gml_logged_access *other_user(const gml_logged_access *const users[2], const gml_logged_access *access,
                                           uint32_t lanes_together) {
    return users[0] && (users[0]->lane ^ access->lane) >= (int)lanes_together ? users[0] : users[1];
}

static void visit(gml_hazards *job, cell *at, const gml_logged_access *logged, const gml_access *access) {
    static const bool conflicts[USE_COUNT][USE_COUNT] = {
        {false, true, false, true}, {true, true, true, true}, {false, true, false, false}, {true, true, false, false}};
    if (at->stretch != job->stretch)
        *at = (cell){job->group, job->stretch, at->group == job->group && at->is_written};
    const use own = (access->kind == GML_ATOMIC ? ATOMIC_READ : PLAIN_READ) + access->writes;
    for (use other = 0; other < USE_COUNT; other++) {
        const gml_logged_access *rival =
            conflicts[own][other] ? other_user(at->users[other], logged, job->step->lanes) : NULL;
        if (rival)
            report_race(job, logged, rival);
    }
    note_user(at->users[own], logged, job->step->lanes);
    if (access->reads && !at->is_written && !access->starts_written && job->sees_all_writes &&
        !job->has_read_early[logged->site]) {
        if (job->early_read_count == job->early_read_room)
            (void)GML_APPEND(job->arena, job->early_reads, job->early_read_room);
        job->early_reads[job->early_read_count++] = (early_read){logged, at};
    }
    at->is_written |= access->writes;
    if (!access->reads)
        note_user(at->setters, logged, 1);
}

/* Another thread's write in the same stretch may have come first. If it is of another subgroup, that is a race. */
static void end_stretch(gml_hazards *job) {
    for (size_t i = 0; i < job->early_read_count; i++) {
        const gml_logged_access *read = job->early_reads[i].access;
        if (job->has_read_early[read->site] || other_user(job->early_reads[i].of->setters, read, 1))
            continue;
        job->has_read_early[read->site] = true;
        const gml_access *access = gml_access_at(job->step, read->site);
        gml_add_finding(job->trace, GML_UNWRITTEN, access,
                        gml_arena_format(job->arena,
                                         "thread %u of workgroup %u reads byte %u of %s, which nothing wrote",
                                         read->lane, read->group, read->offset, name_of(access)));
    }
    job->early_read_count = 0;
    job->stretch++;
}

void gml_hazards_search(gml_hazards *hazards, const gml_logged_access *group, size_t count) {
    uint32_t barriers = 0;
    hazards->group++;
    hazards->stretch++;
    for (const gml_logged_access *each = group; each < group + count; each++) {
        const gml_access *access = gml_access_at(hazards->step, each->site);
        if (access->space != GML_SPACE_SHARED)
            continue;
        if (each->more != barriers)
            end_stretch(hazards);
        barriers = each->more;
        const gml_site site = hazards->step->log->copy->sites[each->site];
        for (uint32_t byte = 0; byte < site.bytes; byte += hazards->cell_bytes) {
            const size_t index = ((size_t)access->shared_start + each->offset + byte) / hazards->cell_bytes;
            if (site.used >> byte & 1 && index < hazards->cell_count)
                visit(hazards, &hazards->cells[index], each, access);
        }
    }
    end_stretch(hazards);
}
