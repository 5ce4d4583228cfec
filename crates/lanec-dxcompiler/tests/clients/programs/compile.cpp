// Compiles a file into `windows.bin` through the DLL, as an engine on Windows would.
//
//   compile LIBRARY SOURCE FLAG...
#include "client.h"

#include <shellapi.h>

int main(int, char **narrow) {
  int count;
  LPWSTR *line = CommandLineToArgvW(GetCommandLineW(), &count);
  load(narrow[1]);
  {
    auto utils = create<IDxcUtils>(CLSID_DxcUtils);
    Ref<IDxcBlobEncoding> source;
    Ref<IDxcIncludeHandler> handler;
    OK(utils->LoadFile(line[2], nullptr, &source));
    OK(utils->CreateDefaultIncludeHandler(&handler));
    auto compiler = create<IDxcCompiler3>(CLSID_DxcCompiler);
    auto result = compile(compiler, bufferOf(bytesOf(source)), {line + 2, line + count}, handler);
    fputs(output<IDxcBlobUtf8>(result, DXC_OUT_ERRORS)->GetStringPointer(), stderr);
    OK(statusOf(result));
    std::ofstream("windows.bin", std::ios::binary) << bytesOf(output(result, DXC_OUT_OBJECT));
  }
  REQUIRE(dlclose(library) && !GetModuleHandleA("dxcompiler.dll"));
}
