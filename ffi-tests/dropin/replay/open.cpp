#include "open.hpp"

std::unique_ptr<replay::Backend> replay::open_backend(const Settings &settings,
                                                      Listener &listener) {
    if (settings.vector != 0) throw Error("the engine's classes choose their own vector path");
    if (settings.profile == Profile::Native) throw Error("the engine has no native profile");
    return settings.profile == Profile::Cocos2 ? open_cocos2(listener) : open_cocos3(listener);
}
