#include "probe/project_find.h"

#include "base/map.h"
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

static FoundProject recognise_folder(const char *folder, Map *known) {
    Projects projects = projects_all();
    FOR_EACH (project, projects) {
        FOR_EACH (marker, project->markers) {
            if (marker->place != MARKER_IN_FILE)
                continue;
            const char *path = path_join(folder, marker->file);
            if (marker_is_in(marker, read_build_file(path, known)))
                return (FoundProject){project, text_or(text_after(path, "./"), path)};
        }
    }
    return (FoundProject){0};
}

static bool is_in_command(const Marker *marker, const BuildCommand *command, const char *line) {
    if (marker->place == MARKER_IN_CMAKE_COMMAND && command->kind == BUILD_CMAKE_CONFIGURE)
        return marker_is_in(marker, line);
    if (marker->place == MARKER_IN_PIP_COMMAND && command->kind == BUILD_PIP)
        return marker_is_in(marker, line);
    return false;
}

static FoundProject recognise_words(const BuildCommand *command) {
    const char *line = strings_join(command->words, " ");
    Projects projects = projects_all();
    FOR_EACH (project, projects)
        FOR_EACH (marker, project->markers)
            if (is_in_command(marker, command, line))
                return (FoundProject){project, "the command"};
    return (FoundProject){0};
}

FoundProject project_recognise(const BuildCommand *command) {
    FoundProject found = recognise_words(command);
    Map known = {0};
    for (size_t i = 0; i < command->places.count && !found.project; i++) {
        const char *folder = source_folder(command->places.items[i], &known);
        if (folder)
            found = recognise_folder(folder, &known);
    }
    return found;
}
