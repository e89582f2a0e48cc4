-- Fits each channel of each transition. `transition_frames` has a row for each transition, with its frames in a list.
select fit_transition(frames, frame_numbers, min_stable) as fits
from transition_frames
