"""Every OpenCL filter, on generated video. Each frame's checksum is a test."""

import re
from pathlib import Path

from ..model import Case, Program, Results, passed_if

KERNELS = """
kernel void mirror(write_only image2d_t to, uint frame, read_only image2d_t from) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, nearest, (int2)(get_image_width(from) - 1 - at.x + frame, at.y)));
}

kernel void ramp(write_only image2d_t to, uint frame) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, (float4)(at.x, at.y, frame * 40, 255) / 255);
}
"""


def video(source: str = "testsrc2", pixels: str = "yuv420p", steps: str = "null") -> str:
    return f"{source}=size=160x120:rate=5:duration=1,{steps},format={pixels},hwupload"


def on_one(step: str, pixels: str = "yuv420p") -> tuple[str, str]:
    return f"{video(pixels=pixels)},{step}", pixels


def on_two(step: str) -> tuple[str, str]:
    return f"{video()}[a];{video('smptebars')}[b];[a][b]{step}", "yuv420p"


def coordinates(formula: str) -> str:
    return video("nullsrc", "gray16", f"format=gray16,geq={formula}")


HDR = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"

# For each filter, a graph that ends on the device, and its pixel format there.
GRAPHS = {
    "avgblur": on_one("avgblur_opencl=3"),
    "boxblur": on_one("boxblur_opencl=2:2"),
    "colorkey": on_one("colorkey_opencl=red:0.3:0.1", "rgba"),
    "convolution": on_one("convolution_opencl=0m='0 -1 0 -1 5 -1 0 -1 0'"),
    "deshake": on_one("deshake_opencl"),
    "dilation": on_one("dilation_opencl"),
    "erosion": on_one("erosion_opencl"),
    "nlmeans": on_one("nlmeans_opencl=s=3:p=3:r=5"),
    "openclsrc": ("openclsrc=source=kernels.cl:kernel=ramp:size=160x120:format=rgba", "rgba"),
    "overlay": on_two("overlay_opencl=40:30"),
    "pad": on_one("pad_opencl=200:160:20:20:blue"),
    "prewitt": on_one("prewitt_opencl"),
    "program": on_one("program_opencl=source=kernels.cl:kernel=mirror", "rgba"),
    "remap": (
        f"{video(pixels='rgba')}[v];{coordinates('W-1-X')}[x];{coordinates('Y/2')}[y];[v][x][y]remap_opencl",
        "rgba",
    ),
    "roberts": on_one("roberts_opencl"),
    "sobel": on_one("sobel_opencl"),
    "tonemap": (f"{video(pixels='p010', steps=HDR)},tonemap_opencl=t=bt709:format=nv12", "nv12"),
    "transpose": on_one("transpose_opencl=clock"),
    "unsharp": on_one("unsharp_opencl"),
    "xfade": on_two("xfade_opencl=transition=wipeleft:duration=0.6:offset=0.2"),
}


def read(output: str) -> Results:
    sums = re.findall(r"^0,.* ([0-9a-f]{32})$", output, re.MULTILINE)
    return {f"frame {index}": passed_if(True, checksum) for index, checksum in enumerate(sums)}


def cases(work: Path) -> list[Case]:
    (work / "kernels.cl").write_text(KERNELS)
    start = ["ffmpeg", "-v", "warning", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"]
    end = ["-frames:v", "5", "-f", "framemd5", "-"]
    return [
        Case(name, [*start, "-filter_complex", f"{graph},hwdownload,format={pixels}", *end], read)
        for name, (graph, pixels) in GRAPHS.items()
    ]


PROGRAM = Program("ffmpeg", cases, seconds=300)
