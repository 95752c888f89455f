#include "commands/check/compilers/surroundings.h"

#include "commands/check/lists/list_check.h"
#include "read/scan/scan.h"

Surroundings surroundings_of(const Scan *scan, const FoundCompilers *machine,
                             const Package *package, Location location) {
    Surroundings around = {scan, machine, package, package ? package->root : location, NULL};
    FOR_EACH (image, scan->images)
        if (location_lies_in(around.location, image->location))
            around.image = image;
    return around;
}

const char *surroundings_title(const Surroundings *around) {
    return around->package ? package_title(around->package) : location_name(around->location);
}

static bool is_own_file(const Surroundings *around, const ScannedFile *file) {
    if (around->package)
        return file->package == around->package;
    return location_equal(file->location, around->location);
}

static bool is_uninstalled_wheel(const Package *package) {
    return package && package->origin == ORIGIN_ARCHIVE && package->manager == MANAGER_PIP;
}

// Wheels that are checked together are taken to be installed together.
static bool are_both_wheels(const Package *a, const Package *b) {
    return is_uninstalled_wheel(a) && is_uninstalled_wheel(b);
}

static bool is_in_nvidia_wheel(const Surroundings *around, const ScannedFile *file) {
    Location site = around->location;
    if (are_both_wheels(around->package, file->package))
        site = file->package->root;
    return location_below(file->location, location_join(site, "nvidia/")) != NULL;
}

// An environment's folder may hold further environments, as conda's base does in envs and pkgs.
static bool is_in_conda_prefix(Location location, const Package *package) {
    if (!package || package->manager != MANAGER_CONDA)
        return false;
    const char *inside = location_below(location, package->root);
    return inside && !text_starts(inside, "envs/") && !text_starts(inside, "pkgs/");
}

// What pip and conda install serves their own environments alone. The libraries of the machine
// that does the check count only for what is to run on it, and for a loose file that needs them.
static bool is_in_system(const Surroundings *around, const ScannedFile *file) {
    if (package_is_in_environment(file->package) && around->package)
        return false;
    if (file->is_from_machine)
        return !around->image && (around->machine || !around->package);
    return surroundings_of(around->scan, NULL, NULL, file->location).image == around->image;
}

bool surroundings_hold(const Surroundings *around, const char *place, const ScannedFile *file) {
    if (text_equal(place, "own"))
        return is_own_file(around, file);
    if (text_equal(place, "wheels"))
        return around->package && is_in_nvidia_wheel(around, file);
    if (text_equal(place, "conda"))
        return is_in_conda_prefix(around->location, file->package);
    return is_in_system(around, file);
}

PackageList surroundings_neighbours(const Surroundings *around) {
    PackageList neighbours = {0};
    FOR_EACH (other, around->scan->records.packages) {
        if (location_equal((*other)->root, around->location) ||
            are_both_wheels(around->package, *other) ||
            is_in_conda_prefix(around->location, *other))
            VEC_PUSH(neighbours, *other);
    }
    return neighbours;
}

VersionedLibraries surroundings_wanted(const Surroundings *around) {
    VersionedLibraries wanted = {0};
    FOR_EACH (file, around->scan->tied) {
        if (!is_own_file(around, file))
            continue;
        FOR_EACH (library, file->ties->wanted)
            VEC_PUSH(wanted, *library);
    }
    return wanted;
}

// 0 where the package is not there.
static int major_decided_by(const Surroundings *around, const char *package) {
    if (text_equal(package, "torch")) {
        const TorchSite *torch = records_torch_beside(&around->scan->records, around->package);
        return torch ? torch->cuda.major : 0;
    }
    int major = 0;
    PackageList neighbours = surroundings_neighbours(around);
    FOR_EACH (other, neighbours) {
        const char *version = (*other)->version;
        if (version && text_equal(package_name_normalised((*other)->name), package))
            text_scan_number(&version, &major);
    }
    return major;
}

CudaMajors compiler_majors_for(const Surroundings *around, const CompileRule *rule) {
    CudaMajors majors = {0};
    int decided = rule->major_of ? major_decided_by(around, rule->major_of) : 0;
    if (decided) {
        VEC_PUSH(majors, decided);
    } else if (text_is_among(rule->compiler, "NVRTC nvJitLink")) {
        VersionedLibraries wanted = surroundings_wanted(around);
        FOR_EACH (library, wanted)
            if (!majors.count || !cuda_majors_allow(majors, library->major))
                VEC_PUSH(majors, library->major);
    }
    return majors;
}

bool cuda_majors_allow(CudaMajors majors, int major) {
    FOR_EACH (each, majors)
        if (*each == major)
            return true;
    return !majors.count;
}

// A compiler that is linked into another library serves that library alone.
static bool offers_compiler(const ScannedFile *file, const CompileRule *rule, bool is_own) {
    const CudaTies *ties = file->ties;
    if (ties->compiler != compiler_titled(rule->compiler) || !version_known(ties->release))
        return false;
    if (!is_own)
        return ties->compiler != CUDA_TOOL_NVRTC || ties->identity.name;
    return !rule->file || text_equal(text_until(location_name(file->location), "."), rule->file);
}

static FoundCompiler compiler_of_file(const ScannedFile *file) {
    return (FoundCompiler){
        .kind = file->ties->compiler,
        .release = file->ties->release,
        .path = file->location.text,
        .package = file->package,
    };
}

static FoundCompilers compilers_in_place(const Surroundings *around, const CompileRule *rule,
                                         const char *place) {
    FoundCompilers found = {0};
    CudaMajors majors = compiler_majors_for(around, rule);
    FOR_EACH (file, around->scan->tied) {
        if (!offers_compiler(file, rule, text_equal(place, "own")) ||
            !cuda_majors_allow(majors, file->ties->release.major) ||
            !surroundings_hold(around, place, file))
            continue;
        VEC_PUSH(found, compiler_of_file(file));
        VEC_LAST(found)->is_from_outside = file->is_from_machine && !around->machine &&
                                           operand_is_environment(file->operand, around->scan);
    }
    if (found.count || !around->machine || !text_equal(place, "system"))
        return found;
    FOR_EACH (compiler, *around->machine)
        if (!compiler->variable && compiler->kind == compiler_titled(rule->compiler) &&
            cuda_majors_allow(majors, compiler->release.major))
            VEC_PUSH(found, *compiler);
    return found;
}

// In an image the variable mostly leads through a link, such as /usr/local/cuda. So where no
// compiler lies at the very path, any of the image's system may be the one.
static FoundCompilers compilers_named_in_image(const Surroundings *around,
                                               const CompileRule *rule) {
    FoundCompilers named = {0};
    const char *value = environment_value(around->image->environment, rule->variable);
    if (!value || !*value)
        return named;
    FOR_EACH (file, around->scan->tied) {
        Location path = location_with_path(file->location, value + strspn(value, "/"));
        if (!offers_compiler(file, rule, false) || !location_below(file->location, path) ||
            !location_lies_in(file->location, around->image->location))
            continue;
        VEC_PUSH(named, compiler_of_file(file));
        VEC_LAST(named)->variable = rule->variable;
    }
    return named.count ? named : compilers_in_place(around, rule, "system");
}

static FoundCompilers compilers_named_by_variable(const Surroundings *around,
                                                  const CompileRule *rule) {
    FoundCompilers named = {0};
    if (rule->variable && around->image)
        return compilers_named_in_image(around, rule);
    if (rule->variable && around->machine) {
        FOR_EACH (compiler, *around->machine)
            if (text_equal(compiler->variable, rule->variable))
                VEC_PUSH(named, *compiler);
    }
    return named;
}

// A wheel of PyTorch requires NVIDIA's wheels of its very release, so it will get that NVRTC.
static FoundCompilers compilers_required_by_wheel(const Surroundings *around) {
    FoundCompilers required = {0};
    const Package *package = around->package;
    if (!is_uninstalled_wheel(package) || !package_is_torch(package))
        return required;
    const TorchSite *torch = records_torch_beside(&around->scan->records, package);
    if (torch && version_known(torch->cuda))
        VEC_PUSH(required, (FoundCompiler){.kind = CUDA_TOOL_NVRTC,
                                           .release = torch->cuda,
                                           .path = "the NVRTC that the wheel requires"});
    return required;
}

FoundCompilers compilers_find(const Surroundings *around, const CompileRule *rule) {
    FoundCompilers found = compilers_named_by_variable(around, rule);
    FOR_EACH (place, rule->looks_in)
        if (!found.count)
            found = compilers_in_place(around, rule, *place);
    return found.count ? found : compilers_required_by_wheel(around);
}

void surroundings_mark_finding(const Surroundings *around, Diagnostic *entry) {
    const Package *package = around->package;
    if (!package) {
        entry->place = around->location.text;
        return;
    }
    VEC_PUSH(entry->subjects, (FindingSubject){package->name, package->version, NULL});
    // Several images, or several environments, may hold the same package.
    size_t namesakes = 0;
    FOR_EACH (other, around->scan->records.packages)
        namesakes += (*other)->is_scanned && text_equal((*other)->name, package->name);
    if (namesakes > 1)
        entry->place = package->root.text;
}
