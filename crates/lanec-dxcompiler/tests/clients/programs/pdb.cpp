// Makes PDBs through each interface that gives one, or prints all that the readers say of some.
//
//   pdb LIBRARY make FOLDER
//   pdb LIBRARY read FILE...
#include "client.h"

const std::string kSource = "#include \"size.hlsli\"\n[numthreads(SIZE, WIDTH, 1)] void fill() {}\n";

struct Header : Counted<IDxcIncludeHandler> {
  HRESULT STDMETHODCALLTYPE LoadSource(LPCWSTR, IDxcBlob **blob) override {
    auto made = reinterpret_cast<IDxcBlobEncoding **>(blob);
    return create<IDxcUtils>(CLSID_DxcUtils)->CreateBlob("#define SIZE 8\n", 15, DXC_CP_UTF8, made);
  }
};

bool hasPart(IDxcBlob *container, UINT32 kind) {
  auto parts = create<IDxcContainerReflection>(CLSID_DxcContainerReflection);
  UINT32 index;
  OK(parts->Load(container));
  return parts->FindFirstPartKind(kind, &index) == S_OK;
}

void make(const std::string &folder) {
  Header header;
  std::pair<const char *, std::vector<LPCWSTR>> kinds[] = {
      {"full", {L"-Zi"}},
      {"named", {L"-Zi", L"-Fd", L"named.pdb", L"-Wno-conversion"}},
      {"embedded", {L"-Zi", L"-Qembed_debug"}},
      {"old", {L"-Zi", L"-Qsource_in_debug_module"}},
      {"slim", {L"-Zs"}},
      {"source", {L"-Zi", L"-Zss"}}};
  for (auto [kind, flags] : kinds) {
    flags.insert(flags.begin(), {L"a.hlsl", L"-T", L"cs_6_0", L"-E", L"fill", L"-D", L"WIDTH=2"});
    auto result = compile(create<IDxcCompiler3>(CLSID_DxcCompiler), bufferOf(kSource), flags, &header);
    Ref<IDxcBlob> pdb;
    Ref<IDxcBlobWide> name;
    OK(result->GetOutput(DXC_OUT_PDB, __uuidof(IDxcBlob), pdb.untyped(), &name));
    auto object = output(result, DXC_OUT_OBJECT);
    bool isEmbedded = hasPart(object, DXC_PART_PDB);
    printf("%s: a name of %d, embedded %d, named %d, hash flags %d\n", kind, int(name->GetStringLength()), isEmbedded,
           hasPart(object, DXC_PART_PDB_NAME), bytesOf(output(result, DXC_OUT_SHADER_HASH))[0]);
    std::ofstream(folder + "/" + kind, std::ios::binary) << bytesOf(isEmbedded ? object : pdb);
  }

  Ref<IDxcBlobEncoding> source;
  OK(create<IDxcUtils>(CLSID_DxcUtils)->CreateBlob(kSource.data(), kSource.size(), DXC_CP_UTF8, &source));
  auto older = create<IDxcCompiler2>(CLSID_DxcCompiler);
  for (bool takesPdb : {false, true}) {
    LPCWSTR flags[] = {L"-Zi", L"-DWIDTH=2"};
    Ref<IDxcOperationResult> result;
    Ref<IDxcBlob> pdb, object;
    LPWSTR name = nullptr;
    OK(older->CompileWithDebug(source, L"a.hlsl", L"fill", L"cs_6_0", flags, 2, nullptr, 0, &header, &result,
                               takesPdb ? &name : nullptr, takesPdb ? &pdb : nullptr));
    OK(result->GetResult(&object));
    printf("older: PDB %d, a name of %d, embedded %d\n", pdb != nullptr, name ? int(wcslen(name)) : 0,
           hasPart(object, DXC_PART_PDB));
  }
}

// Prints a string in each of the two forms, which `read` gets from the reader that it is given.
template <class Read> void show(const char *what, IDxcPdbUtils2 *reader, Read read) {
  BSTR basic = nullptr;
  Ref<IDxcBlobWide> blob;
  HRESULT statuses[] = {read(query<IDxcPdbUtils>(reader), &basic), read(reader, &blob)};
  UINT32 bytes = basic ? reinterpret_cast<UINT32 *>(basic)[-1] : 0;
  printf("%s %x %ls (%u), %x %ls\n", what, unsigned(statuses[0]), basic ? basic : L"null", bytes, unsigned(statuses[1]),
         blob ? blob->GetStringPointer() : L"null");
}
#define SHOW(method, ...) \
  show(#method, reader, [&](auto &&it, auto text) { return it->method(__VA_ARGS__ __VA_OPT__(, ) text); })
#define SHOW_ALL(counter, method)                                 \
  OK(reader->counter(&count));                                    \
  for (UINT32 index = 0; index <= count; index++) SHOW(method, index)

void read(const char *path) {
  std::string file = readFile(path);
  auto utils = create<IDxcUtils>(CLSID_DxcUtils);
  auto reader = create<IDxcPdbUtils2>(CLSID_DxcPdbUtils);
  Ref<IDxcBlobEncoding> pdb, source;
  OK(utils->CreateBlob(file.data(), file.size(), 0, &pdb));
  OK(reader->Load(pdb));
  printf("== %s: full %d, reference %d\n", path, !!reader->IsFullPDB(), !!reader->IsPDBRef());
  UINT32 count;
  SHOW(GetTargetProfile), SHOW(GetEntryPoint), SHOW(GetMainFileName);
  SHOW_ALL(GetFlagCount, GetFlag);
  SHOW_ALL(GetArgCount, GetArg);
  SHOW_ALL(GetDefineCount, GetDefine);
  SHOW_ALL(GetSourceCount, GetSourceName);
  for (UINT32 index = 0; index < count; index++) {
    OK(reader->GetSource(index, &source));
    puts(bytesOf(source).c_str());
  }
  OK(reader->GetArgPairCount(&count));
  for (UINT32 index = 0; index < count; index++) {
    Ref<IDxcBlobWide> name, value;
    OK(reader->GetArgPair(index, &name, &value));
    printf("%ls = %ls\n", name ? name->GetStringPointer() : L"null", value ? value->GetStringPointer() : L"null");
  }

  // The lines that start with `compiler` differ between compilers, but not between readers.
  Ref<IDxcBlob> hash, digest, container;
  Ref<IDxcVersionInfo> version;
  UINT32 major = 0, minor = 0;
  show("compiler's name for it", reader, [](auto &&it, auto text) { return it->GetName(text); });
  if (reader->GetVersionInfo(&version) == S_OK) OK(version->GetVersion(&major, &minor));
  printf("compiler %u.%u\n", major, minor);
  OK(reader->GetHash(&hash));
  if (utils->GetPDBContents(pdb, &digest, &container) == S_OK) {
    REQUIRE(bytesOf(digest) == bytesOf(hash).substr(4));
    printf("the container has the module %d\n", hasPart(container, DXC_PART_PDB));
  }
}

int main(int count, char **arguments) {
  load(arguments[1]);
  if (arguments[2] == std::string("make")) return make(arguments[3]), 0;
  for (int index = 3; index < count; index++) read(arguments[index]);
}
