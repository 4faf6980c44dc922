"""Star covers of a thresholded similarity graph (Aslam, Pelekhov and Rus)."""
