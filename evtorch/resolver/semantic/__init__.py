"""The twin model with contextual vectors, and a second SVM for whether a phrase is an event."""
