// ProcessPrng of bcryptprimitives.dll, over the older function that Wine has.
unsigned char SystemFunction036(void *bytes, unsigned long count);

__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
  return SystemFunction036(bytes, count);
}
