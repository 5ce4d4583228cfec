// Prints what a client can observe of each interface, so that two libraries can be compared.
//
//   interfaces LIBRARY
//
// It runs in a folder that holds `disk.hlsli`, which defines VALUE.
#include "client.h"

#include <algorithm>
#include <cstring>
#include <map>

static const std::string kShader = R"hlsl(
  cbuffer Frame { float4 tint; };
  [RootSignature("CBV(b0)")] float4 main() : SV_Target { return tint * VALUE; })hlsl";

static Ref<IDxcUtils> utils;
static Ref<IDxcCompiler3> compiler;

static std::string narrow(const std::wstring &text) {
  std::string escaped;
  for (wchar_t letter : text) escaped += letter < 128 ? std::string(1, letter) : "&" + std::to_string(letter);
  return escaped;
}

static void printBlob(const char *title, IDxcBlob *blob) {
  BOOL isKnown = false;
  UINT32 codePage = 0;
  if (auto encoded = query<IDxcBlobEncoding>(blob)) OK(encoded->GetEncoding(&isKnown, &codePage));
  printf("%s: known %d, code page %u, bytes", title, isKnown, codePage);
  for (unsigned char byte : bytesOf(blob)) printf(" %02x", byte);
  if (auto text = query<IDxcBlobUtf8>(blob))
    printf(", UTF-8 '%s' of %d", text->GetStringPointer(), int(text->GetStringLength()));
  if (auto text = query<IDxcBlobWide>(blob))
    printf(", wide '%s' of %d", narrow(text->GetStringPointer()).c_str(), int(text->GetStringLength()));
  puts("");
}

static void printOutputs(const char *title, IDxcResult *result) {
  printf("%s: status %#x, primary %d, outputs", title, unsigned(statusOf(result)), result->PrimaryOutput());
  for (DXC_OUT_KIND kind : {DXC_OUT_OBJECT, DXC_OUT_ERRORS, DXC_OUT_PDB, DXC_OUT_SHADER_HASH, DXC_OUT_DISASSEMBLY,
                            DXC_OUT_HLSL, DXC_OUT_TEXT, DXC_OUT_REFLECTION, DXC_OUT_ROOT_SIGNATURE}) {
    if (!result->HasOutput(kind)) continue;
    Ref<IDxcBlob> blob;
    Ref<IDxcBlobWide> name;
    OK(result->GetOutput(kind, __uuidof(IDxcBlob), blob.untyped(), &name));
    printf(" %d%s%s", kind, blob->GetBufferSize() || kind == DXC_OUT_ERRORS ? "" : "(empty)",
           name ? narrow(name->GetStringPointer()).c_str() : "");
  }
  puts("");
}

static Ref<IDxcBlobEncoding> copyOf(const std::string &bytes, UINT32 codePage = 0) {
  Ref<IDxcBlobEncoding> blob;
  OK(utils->CreateBlob(bytes.data(), bytes.size(), codePage, &blob));
  return blob;
}

static std::string wideBytes(const std::wstring &text) {
  return {reinterpret_cast<const char *>(text.data()), text.size() * sizeof(wchar_t)};
}

struct Allocator : Counted<IMalloc> {
  std::vector<void *> blocks;

  void *STDMETHODCALLTYPE Alloc(SIZE_T size) override { return blocks.emplace_back(malloc(size)); }
  void STDMETHODCALLTYPE Free(void *block) override { std::erase(blocks, block), free(block); }
  void *STDMETHODCALLTYPE Realloc(void *, SIZE_T) override { return nullptr; }
  SIZE_T STDMETHODCALLTYPE GetSize(void *) override { return -1; }
  int STDMETHODCALLTYPE DidAlloc(void *) override { return -1; }
  void STDMETHODCALLTYPE HeapMinimize() override {}
};

static void blobs() {
  using namespace std::string_literals;
  std::pair<std::string, UINT32> samples[] = {
      {"ab", 0}, {"ab", DXC_CP_UTF8}, {"ab\0"s, DXC_CP_UTF8}, {"\xef\xbb\xbf" "ab", DXC_CP_UTF8},
      {"\xef\xbb\xbf" "ab", 0}, {"", DXC_CP_UTF8}, {wideBytes(L"ab"), DXC_CP_WIDE},
      {wideBytes(L"ab\0"s), DXC_CP_WIDE},
  };
  for (auto &[bytes, codePage] : samples) {
    Ref<IDxcBlobEncoding> pinned;
    Ref<IDxcBlobUtf8> asUtf8;
    Ref<IDxcBlobWide> asWide;
    OK(utils->CreateBlobFromPinned(bytes.data(), bytes.size(), codePage, &pinned));
    OK(utils->GetBlobAsUtf8(pinned, &asUtf8));
    OK(utils->GetBlobAsWide(pinned, &asWide));
    printBlob("pinned", pinned);
    printBlob("copied", copyOf(bytes, codePage));
    printBlob("as UTF-8", asUtf8);
    printBlob("as wide", asWide);
  }
  Ref<IDxcBlob> middle;
  OK(utils->CreateBlobFromBlob(copyOf("abcd"), 1, 2, &middle));
  printBlob("a part that outlives its blob", middle);
  printf("past the end: %#x\n", unsigned(utils->CreateBlobFromBlob(copyOf("abcd"), 3, 2, &middle)));

  Allocator allocator;
  Ref<IDxcBlobEncoding> blob;
  OK(utils->MoveToBlob(memcpy(allocator.Alloc(3), "xyz", 3), &allocator, 3, 0, &blob));
  printBlob("moved", blob);
  blob.reset();
  REQUIRE(allocator.blocks.empty());

  auto older = query<IDxcLibrary>(utils);
  OK(older->CreateBlobFromFile(L"disk.hlsli", nullptr, &blob));
  printBlob("file", blob);
  printf("no file: %#x\n", unsigned(utils->LoadFile(L"missing.hlsli", nullptr, &blob)));
  OK(older->CreateBlobWithEncodingOnHeapCopy("ab", 2, DXC_CP_UTF8, &blob));
  printBlob("copied by IDxcLibrary", blob);
  OK(older->CreateBlobWithEncodingFromPinned("ab", 2, DXC_CP_UTF8, &blob));
  printBlob("pinned by IDxcLibrary", blob);
}

static void arguments() {
  LPCWSTR given[] = {L"-Eother", L"-T", L"vs_6_0", L"-O1"};
  LPCSTR more[] = {"-Zpr"};
  DxcDefine defines[] = {{L"A", L"1"}, {L"B", nullptr}, {L"C", L""}};
  Ref<IDxcCompilerArgs> built;
  OK(utils->BuildArguments(L"a.hlsl", L"main", L"ps_6_0", given, 4, defines, 3, &built));
  OK(built->AddArgumentsUTF8(more, 1));
  OK(built->AddArguments(given, 1));
  OK(built->AddDefines(defines, 1));
  printf("arguments:");
  for (UINT32 index = 0; index < built->GetCount(); index++)
    printf(" %s", narrow(built->GetArguments()[index]).c_str());
  printf("\nat first: %u\n", create<IDxcCompilerArgs>(CLSID_DxcCompilerArgs)->GetCount());
}

// Serves a file to any path that ends in its name, and prints each path that it is asked for.
struct Handler : Counted<IDxcIncludeHandler> {
  std::map<std::wstring, std::string> files;

  HRESULT STDMETHODCALLTYPE LoadSource(LPCWSTR path, IDxcBlob **found) override {
    printf("  asked for %s\n", narrow(path).c_str());
    std::wstring spelt = path;
    std::replace(spelt.begin(), spelt.end(), L'\\', L'/');
    *found = nullptr;
    for (auto &[name, text] : files)
      if (spelt.ends_with(name)) copyOf(text)->QueryInterface(found);
    return *found || spelt.ends_with(L"quiet.h") ? S_OK : E_FAIL;
  }
};

static void includes() {
  Handler handler;
  handler.files = {
      {L"/near.h", "#include \"sub/inner.h\""},
      {L"sub/inner.h", "#include \"beside.h\"\n#include \"../up.h\"\n#include \"far.h\""},
      {L"sub/beside.h", "#pragma once"},
      {L"../up.h", "#include \"./dotted.h\""},
      {L"./dotted.h", ""},
      {L"second/far.h", "#define VALUE 2"},
      {L"second/angled.h", ""},
      {L"second/quiet.h", ""},
      {L"back/slash.h", ""},
  };
  std::string text = "#include \"near.h\"\n#include <angled.h>\n#include \"quiet.h\"\n"
                     "#include \"back\\slash.h\"\n#include \"sub/beside.h\"\n" + kShader;
  for (LPCWSTR name : {L"", L"a.hlsl", L"shaders/a.hlsl", L"./shaders//a.hlsl", L"../a.hlsl"}) {
    printf("includes of '%s':\n", narrow(name).c_str());
    std::vector<LPCWSTR> line = {L"-Tps_6_0", L"-I", L"first/", L"-I", L"./second"};
    if (*name) line.push_back(name);
    OK(statusOf(compile(compiler, bufferOf(text), line, &handler)));
  }
  text = "#include \"disk.hlsli\"\n" + kShader;
  Ref<IDxcIncludeHandler> fromDisk;
  OK(utils->CreateDefaultIncludeHandler(&fromDisk));
  printOutputs("from disk", compile(compiler, bufferOf(text), {L"-Tps_6_0"}, fromDisk));
  printOutputs("no handler", compile(compiler, bufferOf(text), {L"-Tps_6_0"}));
}

static void results() {
  auto with = [](std::vector<LPCWSTR> line) {
    line.insert(line.begin(), {L"a.hlsl", L"-Tps_6_0", L"-DVALUE=2"});
    return compile(compiler, bufferOf(kShader), line);
  };
  printOutputs("plain", with({}));
  printOutputs("named", with({L"-Fo", L"o", L"-Fe", L"e", L"-Fre", L"r", L"-Frs", L"s", L"-Fsh", L"h"}));
  printOutputs("SPIR-V", with({L"-spirv", L"-no-warnings"}));
  printOutputs("preprocessed", with({L"-P", L"-Fi", L"a.i"}));
  printOutputs("dependencies", with({L"-M"}));
  printOutputs("wrong flag", with({L"-frobnicate"}));
  auto failed = with({L"-Dtint=", L"-no-warnings"});
  printOutputs("wrong source", failed);
  REQUIRE(strstr(output<IDxcBlobUtf8>(failed, DXC_OUT_ERRORS)->GetStringPointer(), "a.hlsl:"));

  // Stripping moves parts out of the container, and changes neither them nor the hash.
  auto whole = with({}), stripped = with({L"-Qstrip_reflect", L"-Qstrip_rootsignature"});
  printOutputs("stripped", stripped);
  for (DXC_OUT_KIND kind : {DXC_OUT_SHADER_HASH, DXC_OUT_ROOT_SIGNATURE})
    REQUIRE(bytesOf(output(whole, kind)) == bytesOf(output(stripped, kind)));
  REQUIRE(output(whole, DXC_OUT_SHADER_HASH)->GetBufferSize() == sizeof(DxcShaderHash));
  for (DXC_OUT_KIND kind : {DXC_OUT_REFLECTION, DXC_OUT_OBJECT}) {
    std::string bytes = bytesOf(output(stripped, kind));
    DxcBuffer buffer = bufferOf(bytes);
    Ref<ID3D12ShaderReflection> shader;
    D3D12_SHADER_INPUT_BIND_DESC binding;
    OK(utils->CreateReflection(&buffer, kShaderReflection, shader.untyped()));
    OK(shader->GetResourceBindingDesc(0, &binding));
    printf("output %d binds '%s'\n", kind, binding.Name);
  }

  std::string object = bytesOf(output(whole, DXC_OUT_OBJECT));
  DxcBuffer buffer = bufferOf(object);
  Ref<IDxcResult> listing;
  OK(compiler->Disassemble(&buffer, __uuidof(IDxcResult), listing.untyped()));
  printOutputs("disassembled", listing);
  REQUIRE(strstr(output<IDxcBlobUtf8>(listing, DXC_OUT_DISASSEMBLY)->GetStringPointer(), "define void @main()"));

  // The encoding of a source, and a terminator that is counted, change nothing.
  std::string terminated = kShader + '\0', wide = wideBytes({kShader.begin(), kShader.end()});
  for (DxcBuffer source : {bufferOf(terminated, DXC_CP_UTF8), bufferOf(wide, DXC_CP_WIDE)})
    REQUIRE(bytesOf(output(compile(compiler, source, {L"-Tps_6_0", L"-DVALUE=2"}), DXC_OUT_OBJECT)) == object);

  auto older = query<IDxcCompiler2>(compiler);
  DxcDefine value = {L"VALUE", L"2"};
  Ref<IDxcOperationResult> result;
  Ref<IDxcBlob> blob, debug;
  Ref<IDxcBlobEncoding> text;
  LPWSTR debugName;
  OK(older->Compile(copyOf(kShader), nullptr, L"main", L"ps_6_0", nullptr, 0, &value, 1, nullptr, &result));
  OK(result->GetResult(&blob));
  REQUIRE(bytesOf(blob) == object);
  OK(older->CompileWithDebug(copyOf(kShader), L"a.hlsl", L"main", L"ps_6_0", nullptr, 0, &value, 1, nullptr,
                             &result, &debugName, &debug));
  REQUIRE(statusOf(result) == S_OK && !debugName && !debug);
  OK(older->Disassemble(blob, &text));
  REQUIRE(bytesOf(text).find("define void @main()") != std::string::npos);
  OK(older->Preprocess(copyOf(kShader), L"a.hlsl", nullptr, 0, &value, 1, nullptr, &result));
  OK(result->GetResult(&blob));
  REQUIRE(bytesOf(blob).find("tint * 2") != std::string::npos);
}

static void printParts(const char *title, IDxcBlob *container) {
  auto reader = create<IDxcContainerReflection>(CLSID_DxcContainerReflection);
  UINT32 count, name, found;
  printf("%s: unloaded %#x,", title, unsigned(reader->GetPartCount(&count)));
  OK(reader->Load(container));
  OK(reader->GetPartCount(&count));
  std::string bytes = bytesOf(container);
  DxcBuffer buffer = bufferOf(bytes);
  for (UINT32 index = 0; index < count; index++) {
    Ref<IDxcBlob> contents;
    Ref<ID3D12ShaderReflection> shader;
    void *start;
    UINT32 size;
    OK(reader->GetPartKind(index, &name));
    OK(reader->FindFirstPartKind(name, &found));
    OK(reader->GetPartContent(index, &contents));
    OK(utils->GetDxilContainerPart(&buffer, name, &start, &size));
    REQUIRE(found == index && bytesOf(contents) == std::string(static_cast<char *>(start), size));
    bool isReflected = reader->GetPartReflection(index, kShaderReflection, shader.untyped()) == S_OK;
    printf(" %.4s%s", reinterpret_cast<char *>(&name), isReflected ? "*" : "");
  }
  printf(", past the end %#x, absent %d\n", unsigned(reader->GetPartKind(count, &name)),
         FAILED(reader->FindFirstPartKind(DXC_PART_PDB, &found)));
}

static void containers() {
  auto result = compile(compiler, bufferOf(kShader), {L"-Tps_6_0", L"-DVALUE=2"});
  auto object = output(result, DXC_OUT_OBJECT);
  printParts("compiled", object);
  printParts("root signature", output(result, DXC_OUT_ROOT_SIGNATURE));

  for (std::string root : {"CBV(b0), SRV(t1), StaticSampler(s0)", "DescriptorTable(SRV(t0), CBV(b0))",
                           "RootConstants(num32BitConstants=4, b0)", "CBV(b1)",
                           "CBV(b0, visibility=SHADER_VISIBILITY_VERTEX)"}) {
    std::string text = "#define ROOT \"" + root + "\"";
    std::string alone = bytesOf(output(compile(compiler, bufferOf(text), {L"-Trootsig_1_1", L"-EROOT"}), DXC_OUT_OBJECT));
    DxcBuffer buffer = bufferOf(alone);
    void *start;
    UINT32 size;
    OK(utils->GetDxilContainerPart(&buffer, DXC_PART_ROOT_SIGNATURE, &start, &size));

    auto builder = create<IDxcContainerBuilder>(CLSID_DxcContainerBuilder);
    auto part = copyOf({static_cast<char *>(start), size});
    OK(builder->Load(object));
    printf("refusals: %#x", unsigned(builder->AddPart(DXC_PART_ROOT_SIGNATURE, part)));
    printf(" %#x", unsigned(builder->RemovePart(DXC_PART_DXIL)));
    printf(" %#x\n", unsigned(builder->RemovePart(DXC_PART_PRIVATE_DATA)));
    OK(builder->RemovePart(DXC_PART_REFLECTION_DATA));
    OK(builder->RemovePart(DXC_PART_ROOT_SIGNATURE));
    OK(builder->AddPart(DXC_PART_PRIVATE_DATA, copyOf("mine")));
    OK(builder->AddPart(DXC_PART_ROOT_SIGNATURE, part));
    Ref<IDxcOperationResult> built, verdict;
    Ref<IDxcBlob> edited;
    OK(builder->SerializeContainer(&built));
    printf("with %s: %s\n", root.c_str(), statusOf(built) == S_OK ? "built" : "refused");
    if (statusOf(built) != S_OK) continue;
    OK(built->GetResult(&edited));
    printParts("edited", edited);
    OK(create<IDxcValidator>(CLSID_DxcValidator)->Validate(edited, DxcValidatorFlags_InPlaceEdit, &verdict));
    OK(statusOf(verdict));
  }
}

int main(int, char **line) {
  load(line[1]);
  OK(createInstance(CLSID_DxcUtils, __uuidof(IDxcUtils), utils.untyped()));
  OK(createInstance(CLSID_DxcCompiler, __uuidof(IDxcCompiler3), compiler.untyped()));
  REQUIRE(query<IUnknown>(query<IDxcCompiler>(compiler)).object == query<IUnknown>(compiler).object);
  blobs();
  arguments();
  includes();
  results();
  containers();
  utils.reset();
  compiler.reset();
}
