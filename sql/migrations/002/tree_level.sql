-- The clustering that the user chose as the tree level, if any. It is remembered even while it cannot serve.
create table stored_tree_choice (
    clustering varchar not null
);

insert into stored_tree_choice
select distinct clustering
from stored_clusterings
where
    is_tree_level and kind != 'hmm'
    and (clustering != 'default' or exists (select 1 from stored_clusterings as others where others.kind = 'hmm'));
