-- Gives each phone of `spelt_triphones` the clusters that `triphone_clusters` lists for its triphone.
insert into stored_phone_clusters
select $clustering_id, phone_id, first_cluster, middle_cluster, last_cluster
from spelt_triphones
inner join triphone_clusters using (before, spelt, after)
