// Names that mean something to the server too.

export const VIRTUAL = "virtual";
export const BACKGROUND = "background";

/** How far the training has got. It is empty when all is done. */
export const TRAINING = "training";
export const TESTING = "testing";
export const COMPARING = "comparing";
