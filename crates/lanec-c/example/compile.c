// Compiles a file in any language for any target: `compile blur.hlsl vulkan blur.spv`.
#include <lanec.h>
#include <stdio.h>

int main(int count, char **arguments) {
  if (count != 4) {
    fputs("usage: compile SOURCE TARGET OUTPUT\n", stderr);
    return 2;
  }
  LanecCompiler *compiler = lanec_compiler_new();
  LanecOptions *options = lanec_options_new(arguments[2]);
  LanecSource source = {.name = arguments[1]};
  LanecResult *result = lanec_compile(compiler, &source, options);
  fputs(lanec_result_messages(result), stderr);

  size_t size;
  const void *bytes = lanec_result_bytes(result, &size);
  FILE *output = bytes ? fopen(arguments[3], "wb") : NULL;
  bool is_written = output && fwrite(bytes, 1, size, output) == size && fclose(output) == 0;
  if (bytes && !is_written) perror(arguments[3]);

  lanec_result_free(result);
  lanec_options_free(options);
  lanec_compiler_free(compiler);
  return !is_written;
}
