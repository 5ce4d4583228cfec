// Prints what PIX would show of a full PDB: for each line that has code, the function, the depth of
// the stack, and the scalars of the live variables. It takes PIX's steps, through DXC's DLL.
//
//   pix LIBRARY PDB_OR_CONTAINER
#include "client.h"

#include <map>
#include <set>

// DXC ships no header for these interfaces, so their methods are called by their slots.
template <class Result = HRESULT, class... Arguments>
Result call(IUnknown *object, int slot, Arguments... arguments) {
  using Method = Result(STDMETHODCALLTYPE *)(IUnknown *, Arguments...);
  return (*reinterpret_cast<Method **>(object))[slot](object, arguments...);
}

template <class... Arguments> Ref<IUnknown> get(IUnknown *object, int slot, Arguments... arguments) {
  Ref<IUnknown> made;
  if (object) call(object, slot, arguments..., &made);
  return made;
}

template <class... Arguments> std::string text(IUnknown *object, int slot, Arguments... arguments) {
  BSTR wide = nullptr;
  call(object, slot, arguments..., &wide);
  return wide ? std::string(wide, wide + wcslen(wide)) : "";
}

DWORD count(IUnknown *object, int slot) {
  DWORD number = 0;
  OK(call(object, slot, &number));
  return number;
}

Ref<IUnknown> as(IUnknown *object, const wchar_t *id) {
  IID parsed;
  OK(IIDFromString(id, &parsed));
  return get(object, 0, &parsed);
}

// Adds the name of each scalar that has a register, and the name with a `?` of any other.
void addScalars(const std::string &name, IUnknown *storage, std::set<std::string> &names) {
  if (!storage) return void(names.insert(name + "?"));
  auto type = get(get(storage, 7), 5);
  if (auto array = as(type, L"{9ba0d9d3-457b-426f-8019-9f3849982aa2}")) {
    for (DWORD index = 0; index < count(array, 6); index++)
      addScalars(name + "[" + std::to_string(index) + "]", get(storage, 4, index), names);
  } else if (auto record = as(type, L"{24c08c44-684b-4b1c-b41b-f8772383d074}")) {
    for (DWORD index = 0; index < count(record, 6); index++) {
      std::string field = text(get(record, 7, index), 3);
      std::wstring wide(field.begin(), field.end());
      addScalars(name + "." + field, get(storage, 3, wide.c_str()), names);
    }
  } else {
    DWORD number;
    names.insert(name + (call(storage, 5, &number) == S_OK ? "" : "?"));
  }
}

int main(int, char **arguments) {
  load(arguments[1]);
  std::string file = readFile(arguments[2]);
  auto utils = create<IDxcUtils>(CLSID_DxcUtils);
  Ref<IDxcBlobEncoding> pdb, messages;
  Ref<IDxcBlob> hash, container, module, annotated;
  OK(utils->CreateBlob(file.data(), file.size(), 0, &pdb));
  bool isPdb = utils->GetPDBContents(pdb, &hash, &container) == S_OK;
  auto parts = create<IDxcContainerReflection>(CLSID_DxcContainerReflection);
  UINT32 part;
  OK(parts->Load(isPdb ? container.object : pdb.object));
  OK(parts->FindFirstPartKind(DXC_PART_PDB, &part));
  OK(parts->GetPartContent(part, &module));

  LPCWSTR passes[] = {L"-opt-mod-passes", L"-dxil-dbg-value-to-dbg-declare", L"-dxil-annotate-with-virtual-regs"};
  OK(create<IDxcOptimizer>(CLSID_DxcOptimizer)->RunOptimizer(module, passes, 3, &annotated, &messages));
  auto reader = create<IDxcPdbUtils>(CLSID_DxcPdbUtils);
  OK(reader->Load(annotated));
  auto info = get(as(reader, L"{9c2a040d-8068-44ec-8c68-8bfef1b43789}"), 3);
  REQUIRE(info);

  std::map<std::string, std::set<std::string>> lines;
  DWORD depth;
  for (DWORD offset = 0; call(info, 6, offset, &depth) == S_OK; offset++) {
    auto places = get(info, 8, offset);
    DWORD line = call<DWORD>(places, 3) ? call<DWORD>(places, 4, 0) : 0;
    if (!line) continue;
    std::string path = text(places, 6, 0);
    char head[256];
    snprintf(head, sizeof head, "%s:%03lu in %s at depth %lu:", path.substr(path.find_last_of("/\\") + 1).c_str(),
             line, text(info, 5, offset).c_str(), depth);
    auto &names = lines[head];
    auto live = get(info, 3, offset);
    for (DWORD index = 0; live && index < count(live, 3); index++) {
      auto variable = get(live, 4, index);
      addScalars(text(variable, 3), get(variable, 5), names);
    }
  }
  for (auto &[head, names] : lines) {
    printf("%s", head.c_str());
    for (auto &name : names) printf(" %s", name.c_str());
    puts("");
  }
}
