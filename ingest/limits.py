"""The largest inputs that are read. Each is checked before the work that it would cause."""

MEGABYTE = 1 << 20

LABEL_FILE_BYTES = 64 * MEGABYTE  # one recording's labels
LIST_FILE_BYTES = 1024 * MEGABYTE  # a CTM, MLF, table or lexicon, which serves a whole corpus
RECORDING_HOURS = 24
AUDIO_CHANNELS = 64
SAMPLE_RATES = range(1_000, 768_001)
ANALYSIS_RATES = range(8_000, 96_001, 1_000)
FRAME_CHANNELS = 8192
MATRIX_VALUES = 1 << 29  # one recording's imported frames: 2 GB as 32-bit floats
