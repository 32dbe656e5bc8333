"""The model's equations in plain double precision, sharing no code with the library."""

import numpy as np
from scipy import ndimage

TAPS = np.array([1, 4, 6, 4, 1]) / 16


def blur(image):
    for axis in (0, 1):
        image = ndimage.convolve1d(image, TAPS, axis=axis, mode="mirror")
    return image


def expand(coarse, shape):
    spread, samples = np.zeros(shape), np.zeros(shape)
    spread[::2, ::2], samples[::2, ::2] = coarse, 1
    return blur(spread) / blur(samples)


def foveate(grey, levels):
    """Blend while collapsing."""
    if levels.max() <= 0 or grey.size == 1:
        return grey
    coarser = foveate(blur(grey)[::2, ::2], levels[::2, ::2] - 1)
    return grey + levels.clip(0, 1) * (expand(coarser, grey.shape) - grey)


def foveate_level_by_level(grey, levels):
    """The textbook form: expand every level to full size, and blend each pixel's two."""
    pyramid, result = [grey], np.zeros(grey.shape)
    for level in range(int(levels.max()) + 2):
        full = pyramid[-1]
        for finer in pyramid[-2::-1]:
            full = expand(full, finer.shape)
        result += full * (1 - abs(levels - level)).clip(0)
        pyramid.append(blur(pyramid[-1])[::2, ::2])
    return result


def panoramic_eccentricity(size, width_deg, eccentricity_deg):
    y, x = np.ogrid[: size[0], : size[1]]
    ppd = size[1] / width_deg
    azimuth = np.radians(eccentricity_deg + (x - (size[1] - 1) / 2) / ppd)
    elevation = np.radians((y - (size[0] - 1) / 2) / ppd)
    return np.degrees(np.arccos(np.cos(azimuth) * np.cos(elevation)))


def low_pass(image, beta, tau, k):
    mirrored = np.pad(image, [(0, n) for n in image.shape], mode="symmetric")
    fy, fx = np.meshgrid(*map(np.fft.fftfreq, mirrored.shape), indexing="ij")
    c = 3.2 * k**2 / (1 + beta + tau)
    spatial = 1 / ((1 + c * np.sin(np.pi * fx) ** 2) * (1 + c * np.sin(np.pi * fy) ** 2))
    gain = spatial / (1 + beta + tau - tau * spatial)
    return np.fft.ifft2(np.fft.fft2(mirrored) * gain).real[: image.shape[0], : image.shape[1]]


def retina(grey):
    def cone(x):
        return low_pass(x, 0, 0.9, 0.53)

    def horizontal(x):
        return low_pass(x, 0.01, 0.5, 7)

    def compress(x, local):
        x0 = 0.75 * local + 0.25 * 255
        return (255 + x0) * x / (x + x0)

    adapted = cone(compress(255 * grey, horizontal(cone(255 * grey))))
    bipolar = adapted - horizontal(adapted)
    on, off = bipolar.clip(0), (-bipolar).clip(0)
    return compress(on, cone(on)) - compress(off, cone(off))


def energies(signal):
    """By twenty inverse transforms."""
    window = np.outer(*map(np.hanning, signal.shape))
    spectrum = np.fft.fft2((signal - signal.mean()) * window)
    v, u = -np.fft.fftfreq(signal.shape[0])[:, None], np.fft.fftfreq(signal.shape[1])
    a, result = np.sqrt(np.log(2) / 2), []
    for f0 in 0.25 / 2 ** np.arange(5):
        for theta in np.radians([0, 45, 90, 135]):
            along, across = (
                u * np.cos(theta) + v * np.sin(theta),
                v * np.cos(theta) - u * np.sin(theta),
            )
            sigma_u, sigma_v = np.log(2) / (4 * a), f0 * np.tan(np.radians(22.5)) / (2 * a)
            radial = np.log(along.clip(1e-12) / f0) ** 2 / (2 * sigma_u**2)
            gain = np.exp(-radial - across**2 / (2 * sigma_v**2))
            result.append(np.mean(abs(np.fft.ifft2(spectrum * gain)) ** 2))
    return np.array(result)


def srgb_to_linear(x):
    return np.where(x <= 0.04045, x / 12.92, ((x.clip(0) + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(x):
    return np.where(x <= 0.0031308, x * 12.92, 1.055 * x.clip(0) ** (1 / 2.4) - 0.055)


def grating(size, frequency_cpp, angle_deg=0.0):
    """Unit amplitude. At 0° the bars are upright, and the angle runs anticlockwise."""
    y, x = np.ogrid[:size, :size]
    angle = np.radians(angle_deg)
    return np.cos(2 * np.pi * frequency_cpp * (x * np.cos(angle) - y * np.sin(angle)) + 0.3)
