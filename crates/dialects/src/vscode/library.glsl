// Keys go by JavaScript's `keyCode`.
const int Key_Backspace = 8, Key_Tab = 9, Key_Enter = 13, Key_Shift = 16, Key_Ctrl = 17, Key_Alt = 18, Key_Escape = 27;
const int Key_Space = 32, Key_PageUp = 33, Key_PageDown = 34, Key_End = 35, Key_Home = 36, Key_Insert = 45, Key_Delete = 46;
const int Key_LeftArrow = 37, Key_UpArrow = 38, Key_RightArrow = 39, Key_DownArrow = 40;
const int Key_Pause = 19, Key_Caps = 20, Key_LeftWindow = 91, Key_RightWindows = 92, Key_Select = 93;
const int Key_NumpadMultiply = 106, Key_NumpadAdd = 107, Key_NumpadSubtract = 109, Key_NumpadPeriod = 110;
const int Key_NumpadDivide = 111, Key_NumLock = 144, Key_ScrollLock = 145, Key_SemiColon = 186, Key_Equal = 187;
const int Key_Comma = 188, Key_Dash = 189, Key_Period = 190, Key_ForwardSlash = 191, Key_GraveAccent = 192;
const int Key_OpenBracket = 219, Key_BackSlash = 220, Key_CloseBraket = 221, Key_SingleQuote = 222;

uniform sampler2D fl_keys;
bool isKeyDown(int key) { return texelFetch(fl_keys, ivec2(key, 0), 0).r > .5; }
bool isKeyPressed(int key) { return texelFetch(fl_keys, ivec2(key, 0), 0).g > .5; }
bool isKeyToggled(int key) { return texelFetch(fl_keys, ivec2(key, 0), 0).b > .5; }
bool isKeyReleased(int key) { return texelFetch(fl_keys, ivec2(key, 0), 0).a > .5; }

vec4 iMouseButton = vec4(iMouse.z > 0., 0., 0., 0.);
uniform mat4 iViewMatrix = mat4(1.);
