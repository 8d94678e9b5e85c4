# Shared by the scripts: installs what is missing, and builds. Source it from bash; it sets $root and $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TWILL_BUILD:-$root/build}
unpacked=$build/packages # where packages go for a user who may not install them

has_command() { command -v "$1" >/dev/null; }
has_header() { has_command cc && echo "#include <$1>" | cc -E -x c - >/dev/null 2>&1; }
has_library() { has_command pkg-config && pkg-config --exists "$1"; }

numpy_python() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import numpy' 2>/dev/null; then command -v "$python" && return; fi
    done
    return 1
}

# Whether what a Debian package gives is there, from that package or from anywhere else.
has_package() {
    case $1 in
    gcc) has_command cc ;;
    g++) has_command c++ ;;
    libc6-dev) has_header stdio.h ;;
    libxxhash-dev) has_header xxhash.h ;;
    libstb-dev) has_header stb/stb_image.h ;;
    libdlpack-dev) has_header dlpack/dlpack.h ;;
    libclang-rt-dev) has_command clang && compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*" >/dev/null ;;
    libcriterion-dev) has_library criterion ;;
    ocl-icd-opencl-dev) has_header CL/cl.h ;;
    pocl-opencl-icd) grep -qs pocl "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd ;;
    python3-numpy) numpy_python >/dev/null ;;
    dpkg-dev) has_command dpkg-shlibdeps ;;
    *) has_command "$1" ;;
    esac
}

use_unpacked() {
    [ -d "$unpacked/usr" ] || return 0
    local triplet lib
    triplet=$(uname -m)-linux-gnu
    lib=$unpacked/usr/lib/$triplet
    export PATH=$PATH:$unpacked/usr/bin CMAKE_PREFIX_PATH=$unpacked/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export LD_LIBRARY_PATH=$lib:$unpacked/lib/$triplet:$unpacked/usr/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LIBRARY_PATH=$lib${LIBRARY_PATH:+:$LIBRARY_PATH} PKG_CONFIG_PATH=$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    if [ -e "$unpacked/usr/bin/gcc" ]; then # PoCL links each kernel with libgcc
        LIBRARY_PATH+=:$(dirname "$("$unpacked/usr/bin/gcc" -print-libgcc-file-name)")
    fi
    export C_INCLUDE_PATH=$unpacked/usr/include/$triplet:$unpacked/usr/include${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}
    export CXXFLAGS="-idirafter $unpacked/usr/include/$triplet -idirafter $unpacked/usr/include ${CXXFLAGS:-}"
    if [ -d "$unpacked/etc/OpenCL/vendors" ]; then
        cp "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd "$unpacked/etc/OpenCL/vendors" 2>/dev/null || true
        export OCL_ICD_VENDORS=$unpacked/etc/OpenCL/vendors
    fi
}

# Packages name their own files by absolute paths: in links, in linker scripts and for pkg-config.
relocate_unpacked() {
    local link target file
    find "$unpacked/usr" -type l | while read -r link; do
        target=$(readlink -m "$link")
        if [ -e "$link" ]; then continue; fi
        if [ -e "$unpacked$target" ]; then ln -sfn "$unpacked$target" "$link"; fi
        if [ -e "${target#"$unpacked"}" ]; then ln -sfn "${target#"$unpacked"}" "$link"; fi
    done
    for file in "$unpacked"/usr/lib/*/libc.so; do
        if [ -f "$file" ]; then sed -i 's|/usr/lib/[^ ]*/libc_nonshared.a|libc_nonshared.a|' "$file"; fi
    done
    find "$unpacked/usr" -name '*.pc' -type f -exec sed -i 's|=/usr|=${pcfiledir}/../../..|' {} +
    if [ -e "$unpacked/usr/bin/gcc" ]; then ln -sf gcc "$unpacked/usr/bin/cc"; fi
}

unpack_packages() {
    local state=$unpacked/apt package
    mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
    local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o Debug::NoLocking=1)
    "${apt[@]}" update 2>/dev/null || true # its hooks may want root; a real failure shows in the next step
    "${apt[@]}" install -y --download-only --no-install-recommends "$@" || return
    for package in "$state"/cache/archives/*.deb; do
        dpkg-deb -x "$package" "$unpacked" || return
    done
    rm -rf "$state"
    relocate_unpacked
    use_unpacked
}

install_packages() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if [ "$(id -u)" != 0 ]; then as_root=(sudo "${as_root[@]}"); fi
    "${as_root[@]}" apt-get -qq update || true # one stale source need not stop the rest
    "${as_root[@]}" apt-get -qq install -y --no-install-recommends "$@" >/dev/null
}

may_install() {
    [ "$(id -u)" = 0 ] || { has_command sudo && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; }
}

# need PACKAGE...: installs those that are missing. If it cannot, the build says what it has to leave out.
need() {
    local package missing=()
    for package; do
        has_package "$package" || missing+=("$package")
    done
    if [ ${#missing[@]} = 0 ]; then
        return
    elif ! has_command apt-get; then
        echo "This system has no apt-get. Please install what Debian calls: ${missing[*]}" >&2
    elif may_install; then
        echo "Installing with apt-get: ${missing[*]}"
        install_packages "${missing[@]}" || echo "Could not install them; going on without." >&2
    else
        echo "Without root, so unpacking into $unpacked: ${missing[*]}"
        echo "To use them yourself, run: source $root/scripts/setup.sh"
        unpack_packages "${missing[@]}" || echo "Could not unpack them; going on without." >&2
    fi
}

# want PACKAGE...: likewise, for those that only work once installed, and whose tests are skipped without them.
want() {
    local package
    for package; do
        if has_package "$package"; then continue; fi
        if may_install; then need "$@"; fi
        return
    done
}

library_packages=(gcc libc6-dev make cmake pkg-config libxxhash-dev libstb-dev libdlpack-dev ocl-icd-opencl-dev pocl-opencl-icd)
test_packages=("${library_packages[@]}" libcriterion-dev g++ git)

# configure [CMAKE OPTION...]: shows only what Twill's build has to say, unless it fails.
configure() {
    mkdir -p "$build"
    if ! cmake -S "$root" -B "$build" "$@" >"$build/configure.log" 2>&1; then
        cat "$build/configure.log" >&2
        return 1
    fi
    sed -n 's/^-- Twill: //p' "$build/configure.log"
}

# compile [CMAKE BUILD OPTION...]: quiet, unless it fails.
compile() {
    echo "Building in $build (the first time takes a minute or two)"
    if ! cmake --build "$build" --parallel "$(nproc)" "$@" >"$build/build.log" 2>&1; then
        grep -v -e 'Building C' -e 'Built target' "$build/build.log" | tail -n 60 >&2
        return 1
    fi
}

use_unpacked
