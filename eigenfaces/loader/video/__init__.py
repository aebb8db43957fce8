"""Video files, cameras and streams → timed frames, through PyAV (the `video` extra).

`sources` says what a name means, and needs no PyAV. `opening.open_video` gives a `recording`, of
which every frame is read, or a `live` source, of which only the newest is. Both yield `frames`.
`containers` connects FFmpeg to either, with the help of `cameras` and `hls`, and `pacing` evens out
a stream that comes in segments.
"""
