"""The run-length decoding of Radiance images."""

from engine.native import I64, Array, Value, Variable, break_if, each, kernel, otherwise, repeat, select, when


@kernel
def unpack_rows(data: Array, pixels: Array) -> None:
    """A row is flat, or has each of its four channels in runs. Reading or writing out of range raises `IndexError`."""
    width, at = pixels.shape[1], Variable(I64(0))

    def take() -> Value:
        at.value += 1
        return data[at.value - 1]

    for row in each(pixels.shape[0]):
        first, second, high, low = (data[at.value + n].to(I64) for n in range(4))
        with when((first == 2) & (second == 2) & (high * 256 + low == width) & (width >= 8)):
            at.value += 4
            for channel in each(4):
                column = Variable(I64(0))
                with repeat():
                    break_if(column.value >= width)
                    count = take().to(I64)
                    is_run = count > 128
                    length = select(is_run, count - 128, count)
                    for n in each(length):
                        pixels[row, column.value + n, channel] = data[at.value + select(is_run, 0, n)]
                    at.value += select(is_run, 1, length)
                    column.value += length
        with otherwise():
            for pixel in each(width):
                for part in range(4):
                    pixels[row, pixel, part] = take()
