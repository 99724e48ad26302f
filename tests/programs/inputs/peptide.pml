fab ACDEFGHIKLMNPQRSTVWY, helix, ss=1
show cartoon
show sticks
label name CA, resn
orient
mset 1 x120
util.mroll 1, 120, 1
mplay
