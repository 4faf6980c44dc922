# The image's entry point. The kernels that came with the image are copied to a writable folder, so that the rest of
# the container may be read-only, and kernels for another kind of CPU can be added.
mkdir -p "$NUMBA_CACHE_DIR" && cp -Ru "$(dirname "$0")/kernels/." "$NUMBA_CACHE_DIR"
exec starsieve "$@"
