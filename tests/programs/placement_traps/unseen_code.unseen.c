static long *kept;

void remember(long *data) { kept = data; }
void disturb(void) { kept[3] += kept[4]; }
