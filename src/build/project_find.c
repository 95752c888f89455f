#include "build/project_find.h"

#include "base/map.h"
#include "build/names.h"
#include "os/file.h"

enum { LARGEST_BUILD_FILE = 4 << 20 };

// Several projects look into the same file, so `known` keeps what has been read. A file that is not
// there, or cannot be read, is empty.
static const char *read_build_file(const char *path, Map *known) {
    char *text = map_get(known, path);
    if (text)
        return text;
    Buffer contents = {0};
    if (path_is_file(path) && file_read(path, LARGEST_BUILD_FILE, &contents))
        text = text_copy(buffer_text(&contents));
    else
        text = text_copy("");
    map_set(known, path, text);
    return text;
}

// A place may be the sources' folder, a script in it, or a folder that CMake has configured.
static const char *source_folder(const char *place, Map *known) {
    if (path_is_file(place) && text_ends(place, ".py"))
        return path_parent(place);
    if (!path_is_folder(place))
        return NULL;
    const char *cache = read_build_file(path_join(place, "CMakeCache.txt"), known);
    const char *home = text_past(cache, "\nCMAKE_HOME_DIRECTORY:INTERNAL=");
    if (home)
        return text_until(home, "\r\n");
    return place;
}

static const char *shown_path(const char *path) {
    const char *start = text_format("%s/", command_start_folder());
    return text_or(text_after(path, start), path);
}

static FoundProject recognise_folder(const char *folder, Map *known) {
    Projects projects = projects_all();
    FOR_EACH (project, projects) {
        FOR_EACH (marker, project->markers) {
            if (marker->place != MARKER_IN_FILE)
                continue;
            const char *path = path_join(folder, marker->file);
            if (marker_is_in(marker, read_build_file(path, known)))
                return (FoundProject){project, shown_path(path)};
        }
    }
    return (FoundProject){0};
}

static bool is_in_command(const Marker *marker, const Step *step) {
    if (marker->place == MARKER_IN_PIP_COMMAND)
        return step_names_package(step, marker->words);
    return marker->place == MARKER_IN_CMAKE_COMMAND && step->tool == TOOL_CMAKE_CONFIGURE &&
           marker_is_in(marker, strings_join(step->words, " "));
}

static FoundProject recognise_words(const Step *step) {
    Projects projects = projects_all();
    FOR_EACH (project, projects)
        FOR_EACH (marker, project->markers)
            if (is_in_command(marker, step))
                return (FoundProject){project, "the command"};
    return (FoundProject){0};
}

// The paths that may lead to the project's sources, the likeliest first.
static Strings source_places(const Step *step) {
    Strings places = {0};
    if (step->tool == TOOL_CMAKE_CONFIGURE) {
        VEC_PUSH(places, step->source);
        return places;
    }
    // pip writes the extras of a project after its path, as in .[cuda].
    if (step->tool != TOOL_MAKE && step->tool != TOOL_GENERATED)
        FOR_EACH (word, step->words)
            if (**word && **word != '-')
                VEC_PUSH(places, path_from(step->folder, text_until(*word, "[")));
    // pip builds the current folder only when it is named.
    if (step->tool != TOOL_PIP)
        VEC_PUSH(places, step->folder);
    return places;
}

static FoundProject recognise_step(const Step *step, Map *known) {
    FoundProject found = recognise_words(step);
    Strings places = source_places(step);
    for (size_t i = 0; i < places.count && !found.project; i++) {
        const char *folder = source_folder(places.items[i], known);
        if (folder)
            found = recognise_folder(folder, known);
    }
    return found;
}

FoundProject project_recognise(Steps steps) {
    Map known = {0};
    FOR_EACH (step, steps) {
        FoundProject found = recognise_step(step, &known);
        if (found.project)
            return found;
    }
    return (FoundProject){0};
}
