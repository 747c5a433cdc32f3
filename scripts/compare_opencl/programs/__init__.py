"""A module for each program. Its name is also that of its set in scripts/install-packages."""

from . import clblast, clinfo, clpeak, ffmpeg, hashcat, piglit, pyopencl

PROGRAMS = {
    module.PROGRAM.name: module.PROGRAM
    for module in (clinfo, clpeak, ffmpeg, hashcat, pyopencl, piglit, clblast)
}
