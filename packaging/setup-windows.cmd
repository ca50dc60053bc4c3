@echo off
rem Sets SV GUI up, adds it to the Start menu and the desktop, and opens it.
setlocal
set "RECENT=import sys; sys.exit(sys.version_info < (3, 11))"

set "PYTHON=py -3"
%PYTHON% -c "%RECENT%" >nul 2>nul && goto set_up
set "PYTHON=python"
%PYTHON% -c "%RECENT%" >nul 2>nul && goto set_up
echo SV GUI needs Python 3.11 or later. Install it from python.org, and start this again.
goto failed

:set_up
%PYTHON% "%~dp0bootstrap.py" --shortcut && exit /b 0
echo The set-up did not finish: see the message above.

:failed
pause
exit /b 1
