-- They follow from the frames.
drop table stored_state_moments;
