// A stand-in for HIP's module interface. For each launch it puts the code object and the buffers in
// files, prints a request to standard error, and waits for a line that says the test has run it.

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUTCOME_BYTES = 4096 };

static void save(const char *name, const void *bytes, size_t size) {
  FILE *file = fopen(name, "wb");
  fwrite(bytes, 1, size, file);
  fclose(file);
}

int hipInit(unsigned flags) { return 0; }
int hipDeviceSynchronize(void) { return 0; }
int hipModuleUnload(void *module) { return 0; }
int hipMalloc(void **address, size_t size) { return !(*address = malloc(size)); }
int hipFree(void *address) { return free(address), 0; }
int hipMemcpyHtoD(void *to, void *from, size_t size) { return memcpy(to, from, size), 0; }
int hipMemcpyDtoH(void *to, void *from, size_t size) { return memcpy(to, from, size), 0; }
int hipModuleGetFunction(char **kernel, void *module, char *name) { return *kernel = name, 0; }

// As in HIP, an object ends with its table of sections.
int hipModuleLoadData(void **module, const Elf64_Ehdr *image) {
  save("code", image, image->e_shoff + image->e_shnum * image->e_shentsize);
  return 0;
}

int hipModuleLaunchKernel(char *kernel, unsigned columns, unsigned rows, unsigned layers, unsigned x,
                          unsigned y, unsigned z, unsigned shared_bytes, void *stream,
                          void **arguments, void **extra) {
  void *outcomes = *(void **)arguments[0];
  int is_shader = strcmp(kernel, "main") == 0;
  save("outcomes", outcomes, is_shader ? *(unsigned *)arguments[1] : OUTCOME_BYTES);
  if (is_shader) save("ramp", *(void **)arguments[2], *(unsigned *)arguments[3]);
  fprintf(stderr, "launch %s %u %u %u\n", kernel, columns * x, rows * y, layers * z);
  if (getchar() != '\n') return 1;
  FILE *file = fopen("outcomes", "rb");
  size_t count = fread(outcomes, 1, OUTCOME_BYTES, file);
  fclose(file);
  return count != OUTCOME_BYTES;
}
