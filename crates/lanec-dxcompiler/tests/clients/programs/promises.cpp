// Checks what lanec's library promises beyond DXC's: bad arguments give an HRESULT, what is left out
// says so, and the caller's state changes no output.
//
//   promises LIBRARY
#include "client.h"

#include <cstring>
#include <xmmintrin.h>

static const std::string kShader = "RWBuffer<double> values; [numthreads(1, 1, 1)] void main() {"
                                   "  values[0] = (double)1e-40f + 1.0f / 3.0f; values[1] = 1e-310L * 0.5L; }";

static std::string objectOf(IDxcCompiler3 *compiler, DxcBuffer source) {
  auto result = compile(compiler, source, {L"-Tcs_6_0"});
  OK(statusOf(result));
  REQUIRE(output<IDxcBlobUtf8>(result, DXC_OUT_ERRORS)->GetStringLength() == 0);
  return bytesOf(output(result, DXC_OUT_OBJECT));
}

static void nullPointers(IDxcCompiler3 *compiler, IDxcUtils *utils) {
  DxcBuffer source = bufferOf(kShader), nowhere = {nullptr, 4, 0}, unknown = bufferOf(kShader, 54321);
  LPCWSTR line[] = {nullptr};
  DxcDefine nameless = {nullptr, nullptr};
  Ref<IDxcResult> result;
  Ref<IDxcOperationResult> older;
  Ref<IDxcBlobEncoding> blob;
  Ref<IDxcBlobUtf8> text;
  Ref<IDxcCompilerArgs> arguments;
  auto reader = create<IDxcContainerReflection>(CLSID_DxcContainerReflection);
  auto builder = create<IDxcContainerBuilder>(CLSID_DxcContainerBuilder);
  auto compiled = compile(compiler, source, {L"-Tcs_6_0"});
  REFIID id = __uuidof(IDxcResult);
  for (HRESULT status : {
           createInstance(CLSID_DxcCompiler, __uuidof(IDxcCompiler3), nullptr),
           compiler->QueryInterface(id, nullptr),
           compiler->Compile(nullptr, nullptr, 0, nullptr, id, result.untyped()),
           compiler->Compile(&nowhere, nullptr, 0, nullptr, id, result.untyped()),
           compiler->Compile(&unknown, nullptr, 0, nullptr, id, result.untyped()),
           compiler->Compile(&source, nullptr, 1, nullptr, id, result.untyped()),
           compiler->Compile(&source, line, 1, nullptr, id, result.untyped()),
           compiler->Compile(&source, nullptr, 0, nullptr, id, nullptr),
           compiler->Compile(&source, nullptr, 0, nullptr, __uuidof(IDxcBlob), result.untyped()),
           compiler->Disassemble(nullptr, id, result.untyped()),
           query<IDxcCompiler>(compiler)->Compile(nullptr, L"", L"", L"cs_6_0", nullptr, 0, nullptr, 0, nullptr, &older),
           query<IDxcCompiler>(compiler)->Disassemble(nullptr, &blob),
           query<IDxcVersionInfo>(compiler)->GetVersion(nullptr, nullptr),
           compiled->GetStatus(nullptr),
           compiled->GetResult(nullptr),
           compiled->GetOutput(DXC_OUT_KIND(99), id, blob.untyped(), nullptr),
           utils->CreateBlob(nullptr, 4, 0, &blob),
           utils->CreateBlob("abcd", 4, 0, nullptr),
           utils->LoadFile(nullptr, nullptr, &blob),
           utils->GetBlobAsUtf8(nullptr, &text),
           utils->GetDxilContainerPart(&source, DXC_PART_DXIL, nullptr, nullptr),
           utils->CreateReflection(&source, kShaderReflection, blob.untyped()),
           utils->BuildArguments(nullptr, nullptr, nullptr, nullptr, 0, &nameless, 1, &arguments),
           reader->GetPartContent(0, nullptr),
           builder->Load(nullptr),
           builder->AddPart(DXC_PART_PRIVATE_DATA, nullptr),
           builder->SerializeContainer(nullptr),
           create<IDxcValidator>(CLSID_DxcValidator)->Validate(nullptr, 0, &older),
       })
    REQUIRE(FAILED(status) && status != E_UNEXPECTED);
}

static void leftOut(IDxcUtils *utils) {
  Ref<IUnknown> object;
  IStream *stream;
  for (REFCLSID kind : {CLSID_DxcLinker, CLSID_DxcAssembler, CLSID_DxcOptimizer})
    REQUIRE(createInstance(kind, __uuidof(IUnknown), object.untyped()) == E_NOINTERFACE && !object);
  REQUIRE(utils->CreateReadOnlyStreamFromBlob(nullptr, &stream) == E_NOTIMPL && !stream);
}

static void versions(IUnknown *object) {
  UINT32 major, minor, flags, commits;
  char *hash, *name;
  OK(query<IDxcVersionInfo>(object)->GetVersion(&major, &minor));
  OK(query<IDxcVersionInfo>(object)->GetFlags(&flags));
  OK(query<IDxcVersionInfo2>(object)->GetCommitInfo(&commits, &hash));
  OK(query<IDxcVersionInfo3>(object)->GetCustomVersionString(&name));
  REQUIRE(major == 1 && minor == 9 && flags == 0 && strlen(hash) == 8 && !strncmp(name, "lanec ", 6));
  CoTaskMemFree(hash);
  CoTaskMemFree(name);
}

// Neither the validator nor the builder vouches for a container that has been changed.
static void signatures(IDxcUtils *utils, std::string container) {
  auto validator = create<IDxcValidator2>(CLSID_DxcValidator);
  auto builder = create<IDxcContainerBuilder>(CLSID_DxcContainerBuilder);
  Ref<IDxcBlobEncoding> blob, errors;
  Ref<IDxcBlob> rebuilt;
  Ref<IDxcOperationResult> result;
  OK(utils->CreateBlobFromPinned(container.data(), container.size(), 0, &blob));
  OK(validator->ValidateWithDebug(blob, 0, nullptr, &result));
  OK(statusOf(result));
  container[container.size() - 9] ^= 1;
  OK(builder->Load(blob));
  OK(builder->SerializeContainer(&result));
  OK(result->GetResult(&rebuilt));
  for (IDxcBlob *changed : {static_cast<IDxcBlob *>(blob), rebuilt.object}) {
    OK(validator->Validate(changed, DxcValidatorFlags_InPlaceEdit, &result));
    OK(result->GetErrorBuffer(&errors));
    REQUIRE(FAILED(statusOf(result)) && bytesOf(errors).find("cannot validate") != std::string::npos);
  }
  versions(validator);
}

static void codePages(IDxcUtils *utils) {
  std::pair<std::string, UINT32> samples[] = {
      {"\xe9\x80", 1252}, {std::string("\xe9\0\xac\x20", 4), DXC_CP_UTF16},
      {std::string("\xfe\xff\0\xe9\x20\xac", 6), 0}, {std::string("\xe9\0\0\0\xac\x20\0\0", 8), DXC_CP_UTF32},
  };
  for (auto &[bytes, codePage] : samples) {
    Ref<IDxcBlobEncoding> blob;
    Ref<IDxcBlobUtf8> text;
    OK(utils->CreateBlob(bytes.data(), bytes.size(), codePage, &blob));
    OK(utils->GetBlobAsUtf8(blob, &text));
    REQUIRE(text->GetStringPointer() == std::string("é€"));
  }
}

int main(int, char **line) {
  load(line[1]);
  auto withAllocator = reinterpret_cast<DxcCreateInstance2Proc>(dlsym(library, "DxcCreateInstance2"));
  Ref<IDxcCompiler3> compiler;
  OK(withAllocator(nullptr, CLSID_DxcCompiler, __uuidof(IDxcCompiler3), compiler.untyped()));
  auto utils = create<IDxcUtils>(CLSID_DxcUtils);
  nullPointers(compiler, utils);
  leftOut(utils);
  versions(compiler);
  codePages(utils);
  auto failed = compile(compiler, bufferOf(kShader), {L"-Tcs_6_0", L"-Enone", L"-encoding", L"wide"});
  REQUIRE(wcsstr(output<IDxcBlobWide>(failed, DXC_OUT_ERRORS)->GetStringPointer(), L"`none`"));

  // This mode flushes denormals, rounds towards zero, and traps on an inexact result.
  const unsigned usual = _mm_getcsr(), hostile = 0xefc0;
  _mm_setcsr(hostile);
  std::string inHostileMode = objectOf(compiler, bufferOf(kShader + "// first"));
  REQUIRE(_mm_getcsr() == hostile);
  _mm_setcsr(usual);
  REQUIRE(inHostileMode == objectOf(compiler, bufferOf("// second\n" + kShader)));
  signatures(utils, inHostileMode);
}
