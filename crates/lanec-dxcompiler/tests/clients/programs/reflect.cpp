// Prints all that a library's reflection says about some containers.
//
//   reflect LIBRARY CONTAINER...
//
// The lines that start with "compiler" are the ones on which two compilers may differ.
#include "client.h"

static const char *shown(const char *name) { return name ? name : "(null)"; }

static void print(ID3D12ShaderReflectionType *type, int depth) {
  D3D12_SHADER_TYPE_DESC it;
  OK(type->GetDesc(&it));
  printf("'%s' class %d type %d, %ux%u, %u elements, %u members, offset %u\n", shown(it.Name), it.Class,
         it.Type, it.Rows, it.Columns, it.Elements, it.Members, it.Offset);
  for (UINT index = 0; index < it.Members; index++) {
    const char *name = type->GetMemberTypeName(index);
    printf("%*smember '%s': ", 2 * depth, "", name);
    print(type->GetMemberTypeByIndex(index), depth + 1);
    REQUIRE(!*name || type->GetMemberTypeByName(name) == type->GetMemberTypeByIndex(index));
  }
  REQUIRE(type->GetMemberTypeByIndex(it.Members)->GetDesc(&it) == E_FAIL);
  REQUIRE(!type->GetMemberTypeByName("?") && !type->GetSubType() && !type->GetBaseClass());
  REQUIRE(type->IsEqual(type) == S_FALSE && type->IsOfType(type) == S_FALSE);
  REQUIRE(type->ImplementsInterface(type) == S_FALSE);
  REQUIRE(type->GetNumInterfaces() == 0 && !type->GetInterfaceByIndex(0));
}

static void print(ID3D12ShaderReflectionConstantBuffer *buffer) {
  D3D12_SHADER_BUFFER_DESC whole;
  D3D12_SHADER_VARIABLE_DESC it;
  OK(buffer->GetDesc(&whole));
  // DXC gives a stripped `tbuffer` no name, where lanec gives an empty one.
  printf("buffer '%s' type %d, %u variables, size %u, flags %u\n", whole.Name ? whole.Name : "",
         whole.Type, whole.Variables, whole.Size, whole.uFlags);
  for (UINT index = 0; index < whole.Variables; index++) {
    ID3D12ShaderReflectionVariable *variable = buffer->GetVariableByIndex(index);
    OK(variable->GetDesc(&it));
    printf("  variable '%s' at %u, size %u, flags %u, textures %d %u, samplers %d %u\n    ", it.Name,
           it.StartOffset, it.Size, it.uFlags, it.StartTexture, it.TextureSize, it.StartSampler,
           it.SamplerSize);
    REQUIRE(!it.DefaultValue && variable->GetInterfaceSlot(0) == UINT(-1));
    REQUIRE(variable->GetBuffer() == buffer && buffer->GetVariableByName(it.Name) == variable);
    print(variable->GetType(), 3);
  }
  REQUIRE(buffer->GetVariableByIndex(whole.Variables)->GetBuffer()->GetDesc(&whole) == E_FAIL);
  REQUIRE(buffer->GetVariableByName("?")->GetDesc(&it) == E_FAIL);
}

// A shader and a library's function have these methods in common.
template <class Owner> static void printResources(Owner *owner, UINT bindings, UINT buffers) {
  D3D12_SHADER_INPUT_BIND_DESC it, named;
  D3D12_SHADER_BUFFER_DESC whole;
  for (UINT index = 0; index < bindings; index++) {
    OK(owner->GetResourceBindingDesc(index, &it));
    printf("binding '%s' type %d, register %d, space %d, count %u, flags %u, returns %d, "
           "dimension %d, samples %d, id %u\n",
           it.Name, it.Type, it.BindPoint, it.Space, it.BindCount, it.uFlags, it.ReturnType,
           it.Dimension, it.NumSamples, it.uID);
    OK(owner->GetResourceBindingDescByName(it.Name, &named));
    bool hasBuffer = *it.Name && owner->GetConstantBufferByName(it.Name)->GetDesc(&whole) == S_OK;
    printf("  by name: id %u, buffer of type %d\n", named.uID, hasBuffer ? whole.Type : -1);
  }
  for (UINT index = 0; index < buffers; index++) print(owner->GetConstantBufferByIndex(index));
  REQUIRE(owner->GetResourceBindingDesc(bindings, &it) == E_INVALIDARG);
  REQUIRE(FAILED(owner->GetResourceBindingDescByName("?", &it)));
  REQUIRE(owner->GetConstantBufferByIndex(buffers)->GetDesc(&whole) == E_FAIL);
  D3D12_SHADER_VARIABLE_DESC element;
  bool hasElement = owner->GetVariableByName("$Element")->GetDesc(&element) == S_OK;
  printf("first element: size %d\n", hasElement ? element.Size : -1);
}

static void print(ID3D12ShaderReflection *shader) {
  D3D12_SHADER_DESC it;
  OK(shader->GetDesc(&it));
  printf("shader %#x, flags %u, requires %#llx\n", it.Version, it.Flags,
         static_cast<unsigned long long>(shader->GetRequiresFlags()));
  printf("compiler %s\ncompiler's counts:", shown(it.Creator));
  for (UINT *count = &it.InstructionCount; count <= &it.EmitInstructionCount; count++) printf(" %u", *count);
  printf(" %u %u %u\n", it.cBarrierInstructions, it.cInterlockedInstructions, it.cTextureStoreInstructions);
  printf("geometry %d %d %d, %u vertices, %u instances\n", it.InputPrimitive, shader->GetGSInputPrimitive(),
         it.GSOutputTopology, it.GSMaxOutputVertexCount, it.cGSInstanceCount);
  printf("tessellation %d %d %d, %u points\n", it.TessellatorDomain, it.HSPartitioning,
         it.HSOutputPrimitive, it.cControlPoints);
  UINT x, y, z, threads = shader->GetThreadGroupSize(&x, &y, &z);
  D3D_FEATURE_LEVEL level;
  OK(shader->GetMinFeatureLevel(&level));
  printf("group %u = %u %u %u, level %#x, others %u %u %u %u %d %u\n", threads, x, y, z, level,
         shader->GetMovInstructionCount(), shader->GetMovcInstructionCount(),
         shader->GetConversionInstructionCount(), shader->GetBitwiseInstructionCount(),
         shader->IsSampleFrequencyShader(), shader->GetNumInterfaceSlots());
  auto printSignature = [&](const char *title, UINT count, auto describe) {
    D3D12_SIGNATURE_PARAMETER_DESC row;
    for (UINT index = 0; index < count; index++) {
      OK((shader->*describe)(index, &row));
      printf("%s %s %u, register %d, system value %d, type %d, mask %#x, usage %#x, stream %u, "
             "precision %d\n",
             title, row.SemanticName, row.SemanticIndex, row.Register, row.SystemValueType,
             row.ComponentType, row.Mask, row.ReadWriteMask, row.Stream, row.MinPrecision);
    }
    REQUIRE((shader->*describe)(count, &row) == E_INVALIDARG);
  };
  using Shader = ID3D12ShaderReflection;
  printSignature("input", it.InputParameters, &Shader::GetInputParameterDesc);
  printSignature("output", it.OutputParameters, &Shader::GetOutputParameterDesc);
  printSignature("patch", it.PatchConstantParameters, &Shader::GetPatchConstantParameterDesc);
  printResources(shader, it.BoundResources, it.ConstantBuffers);
}

static void print(ID3D12LibraryReflection *functions) {
  D3D12_LIBRARY_DESC whole;
  D3D12_FUNCTION_DESC it;
  D3D12_PARAMETER_DESC parameter;
  OK(functions->GetDesc(&whole));
  printf("library by %s, flags %u, %u functions\n", shown(whole.Creator), whole.Flags, whole.FunctionCount);
  for (UINT index = 0; index < whole.FunctionCount; index++) {
    ID3D12FunctionReflection *function = functions->GetFunctionByIndex(index);
    OK(function->GetDesc(&it));
    printf("function '%s' %#x by %s, requires %#llx, others %u %u %d %d %d\n", it.Name, it.Version,
           shown(it.Creator), static_cast<unsigned long long>(it.RequiredFeatureFlags), it.Flags,
           it.InstructionCount, it.MinFeatureLevel, it.FunctionParameterCount, it.HasReturn);
    printResources(function, it.BoundResources, it.ConstantBuffers);
    REQUIRE(function->GetFunctionParameter(0)->GetDesc(&parameter) == E_FAIL);
  }
  REQUIRE(functions->GetFunctionByIndex(-1)->GetDesc(&it) == E_FAIL);
}

int main(int count, char **arguments) {
  load(arguments[1]);
  auto utils = create<IDxcUtils>(CLSID_DxcUtils);
  for (int index = 2; index < count; index++) {
    std::string bytes = readFile(arguments[index]);
    DxcBuffer buffer = bufferOf(bytes);
    Ref<ID3D12ShaderReflection> shader;
    Ref<ID3D12LibraryReflection> functions;
    printf("== %s\n", arguments[index]);
    if (utils->CreateReflection(&buffer, kShaderReflection, shader.untyped()) == S_OK) {
      print(shader);
    } else {
      OK(utils->CreateReflection(&buffer, kLibraryReflection, functions.untyped()));
      print(functions);
    }
  }
}
