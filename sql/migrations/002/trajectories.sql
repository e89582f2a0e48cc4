-- What `coartic trajectories` was asked for, so that a build can fit it again.
create table stored_trajectory_requests (
    feature_set varchar not null,
    tier varchar not null,
    degree tinyint not null
);

insert into stored_trajectory_requests
select distinct feature_set, tier, degree from stored_trajectories;

-- Format 1 had a stamp for each audio channel of a recording, and so stored each of its trajectories once for each.
delete from stored_frame_stamps
where rowid not in (select min(rowid) from stored_frame_stamps group by feature_set, recording_id);

delete from stored_trajectories
where rowid not in (
    select min(stored_trajectories.rowid)
    from stored_trajectories
    inner join stored_recordings using (recording_id)
    inner join stored_frame_stamps using (feature_set, recording_id)
    where stamps = md5(stamp || frames_stamp)
    group by feature_set, tier, degree, token_id, channel_number
);
