// What the test programs share. They know only DXC's own headers, and load whichever library their
// first argument names, so each runs against DXC too.
#pragma once

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <objbase.h>
#include <string_view>

// MinGW ignores `__declspec(uuid)`, and gives interfaces their IDs through a template.
constexpr unsigned hexadecimal(std::string_view text, int start, int digits) {
  unsigned value = 0;
  for (char digit : text.substr(start, digits))
    value = value * 16 + (digit <= '9' ? digit - '0' : (digit | 32) - 'a' + 10);
  return value;
}
#define ID_BYTE(text, start) BYTE(hexadecimal(text, start, 2))
#define CROSS_PLATFORM_UUIDOF(Interface, text)                                                    \
  struct Interface;                                                                               \
  __CRT_UUID_DECL(Interface, hexadecimal(text, 0, 8), WORD(hexadecimal(text, 9, 4)),              \
                  WORD(hexadecimal(text, 14, 4)), ID_BYTE(text, 19), ID_BYTE(text, 21),           \
                  ID_BYTE(text, 24), ID_BYTE(text, 26), ID_BYTE(text, 28), ID_BYTE(text, 30),     \
                  ID_BYTE(text, 32), ID_BYTE(text, 34))
#define _Maybenull_
#include "dxcapi.h"
#include <d3d12shader.h>
#define dlopen(path, mode) LoadLibraryExA(path, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH)
#define dlsym(library, name) GetProcAddress(static_cast<HMODULE>(library), name)
#define dlclose(library) FreeLibrary(static_cast<HMODULE>(library))
#else
#include "dxcapi.h"
// Direct3D's headers would bring their own definitions of Windows' types.
#define COM_NO_WINDOWS_H
#define __RPCNDR_H_VERSION__
#define interface struct
#include <directx/d3d12shader.h>
#undef interface
#endif

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

constexpr GUID kShaderReflection = {
    0x5a58797d, 0xa72c, 0x478d, {0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e}};
constexpr GUID kLibraryReflection = {
    0x8e349d19, 0x54db, 0x4a56, {0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04}};

#define REQUIRE(condition)                                                                        \
  ((condition) ? void() : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) REQUIRE((call) == S_OK)

// One counted reference. Its address is where a method puts the object.
template <class Interface> struct Ref {
  Interface *object = nullptr;

  Ref() = default;
  Ref(Ref &&other) : object(std::exchange(other.object, nullptr)) {}
  ~Ref() { reset(); }
  void reset() {
    if (object) std::exchange(object, nullptr)->Release();
  }
  Interface **operator&() { return reset(), &object; }
  void **untyped() { return reinterpret_cast<void **>(&*this); }
  Interface *operator->() const { return object; }
  operator Interface *() const { return object; }
};

inline void *library;
inline DxcCreateInstanceProc createInstance;

inline void load(const char *path) {
#ifdef _WIN32
  _setmode(_fileno(stdout), _O_BINARY);
#endif
  REQUIRE(library = dlopen(path, RTLD_NOW));
  REQUIRE(createInstance = reinterpret_cast<DxcCreateInstanceProc>(dlsym(library, "DxcCreateInstance")));
}

template <class Interface> Ref<Interface> create(REFCLSID kind) {
  Ref<Interface> made;
  OK(createInstance(kind, __uuidof(Interface), made.untyped()));
  return made;
}

// Gives null if the object lacks the interface.
template <class Interface> Ref<Interface> query(IUnknown *object) {
  Ref<Interface> found;
  object->QueryInterface(__uuidof(Interface), found.untyped());
  return found;
}

template <class Interface = IDxcBlob> Ref<Interface> output(IDxcResult *result, DXC_OUT_KIND kind) {
  Ref<Interface> blob;
  OK(result->GetOutput(kind, __uuidof(Interface), blob.untyped(), nullptr));
  return blob;
}

inline HRESULT statusOf(IDxcOperationResult *result) {
  HRESULT status;
  OK(result->GetStatus(&status));
  return status;
}

inline std::string bytesOf(IDxcBlob *blob) {
  size_t size = blob->GetBufferSize();
  return size ? std::string(static_cast<const char *>(blob->GetBufferPointer()), size) : "";
}

inline DxcBuffer bufferOf(const std::string &bytes, UINT32 codePage = 0) {
  return {bytes.data(), bytes.size(), codePage};
}

inline std::string readFile(const char *path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE(file);
  return (std::ostringstream() << file.rdbuf()).str();
}

inline Ref<IDxcResult> compile(IDxcCompiler3 *compiler, DxcBuffer source, std::vector<LPCWSTR> arguments,
                               IDxcIncludeHandler *handler = nullptr) {
  Ref<IDxcResult> result;
  OK(compiler->Compile(&source, arguments.data(), arguments.size(), handler, __uuidof(IDxcResult),
                       result.untyped()));
  return result;
}

// An object of the program's own, which lives on the stack and counts the references to it.
template <class Interface> struct Counted : Interface {
  int references = 0;

  ~Counted() { REQUIRE(references == 0); }
  ULONG STDMETHODCALLTYPE AddRef() override { return ++references; }
  ULONG STDMETHODCALLTYPE Release() override { return --references; }
  HRESULT STDMETHODCALLTYPE QueryInterface(REFIID id, void **found) override {
    *found = IsEqualIID(id, __uuidof(Interface)) ? this : nullptr;
    return *found ? (AddRef(), S_OK) : E_NOINTERFACE;
  }
};
